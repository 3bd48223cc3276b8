// Scratch files, and the public test data.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <vector>

namespace test {

inline std::string read_file(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

/// A new folder, removed with this object.
class Scratch {
 public:
  Scratch() {
    std::string name = std::filesystem::temp_directory_path() / "nonzero-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
    folder_ = name;
  }
  ~Scratch() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  std::string path(const std::string& name) const { return folder_ / name; }
  std::string write(const std::string& name, const std::string& text) const {
    std::ofstream(path(name), std::ios::binary) << text;
    return path(name);
  }
  auto file_count() const { return std::distance(std::filesystem::directory_iterator(folder_), {}); }

 private:
  std::filesystem::path folder_;
};

inline constexpr const char* no_public_data = "NONZERO_TEST_DATA does not name the folder of public test files";

/// Empty if there is none.
inline std::filesystem::path public_data() {
  const char* const folder = std::getenv("NONZERO_TEST_DATA");
  return folder == nullptr ? "" : folder;
}

/// Such as ("stokes", "A").
inline std::filesystem::path public_system_file(const std::string& name, const std::string& part) {
  return public_data() / "systems" / (name + "." + part + ".mtx.gz");
}

/// The rows of its reference.tsv, by the names of the columns.
inline std::vector<std::map<std::string, std::string>> reference_rows() {
  std::ifstream table(public_data() / "reference.tsv");
  std::vector<std::string> names;
  std::vector<std::map<std::string, std::string>> rows;
  for (std::string line, cell; std::getline(table, line);) {
    std::istringstream cells(line);
    if (names.empty()) {
      while (std::getline(cells, cell, '\t')) names.push_back(cell);
      continue;
    }
    rows.emplace_back();
    for (const std::string& name : names) std::getline(cells, rows.back()[name], '\t');
  }
  return rows;
}

}  // namespace test
