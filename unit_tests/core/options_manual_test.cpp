// docs/options.md is what this file makes of the headers' option structs, and of the tables of those that have one.
#include <nonzero/core/error.hpp>
#include <nonzero/formats/options.hpp>
#include <nonzero/mpi/partition_options.hpp>
#include <nonzero/preconditioners/detail/choice.hpp>
#include <nonzero/solvers/control.hpp>
#include <nonzero/tuning/options.hpp>

#include "built/manual.hpp"
#include "support/expect.hpp"
#include "support/files.hpp"

namespace test {
namespace {

using nonzero::detail::join;
using nonzero::detail::OptionTable;
using nonzero::detail::PreconditionerChoice;

struct DeclaredOption {
  std::string name, initializer, comment;
};

struct DeclaredStruct {
  std::string comment;
  std::vector<DeclaredOption> members;
};

/// A line such as `  int degree = 2;`, or one of a named constant.
DeclaredOption declared_in(const std::string& line, const std::string& comment) {
  const std::size_t equals = line.find(" = "), name = line.rfind(' ', equals - 1) + 1;
  return {line.substr(name, equals - name), line.substr(equals + 3, line.rfind(';') - equals - 3), comment};
}

void read_option_structs(const std::filesystem::path& header, std::map<std::string, DeclaredStruct>& structs) {
  std::ifstream lines(header);
  std::map<std::string, std::string> constants;
  DeclaredStruct* inside = nullptr;
  std::string comment;
  for (std::string line; std::getline(lines, line);) {
    const std::string text = line.substr(std::min(line.find_first_not_of(' '), line.size()));
    if (text.starts_with("/// ")) {
      comment += text.substr(comment.empty() ? 4 : 3);
      continue;
    }
    if (line.starts_with("struct ") && line.ends_with("Options {")) {
      inside = &structs[line.substr(7, line.size() - 9)];
      inside->comment = comment;
    } else if (line == "};" || text.starts_with("friend ")) {
      inside = nullptr;
    } else if (line.starts_with("inline constexpr ") && line.find(" = ") != std::string::npos) {
      const DeclaredOption constant = declared_in(line, comment);
      constants[constant.name] = constant.initializer;
    } else if (inside != nullptr && !text.empty() && !text.starts_with("enum ")) {
      ASSERT_TRUE(contains(line, {" = "})) << header << " has an option without a default";
      DeclaredOption& member = inside->members.emplace_back(declared_in(line, comment));
      if (constants.contains(member.initializer)) member.initializer = constants[member.initializer];
    }
    comment.clear();
  }
}

std::map<std::string, DeclaredStruct> option_structs() {
  std::map<std::string, DeclaredStruct> structs;
  const auto headers = std::filesystem::path(built::manual) / "../include/nonzero";
  for (const auto& file : std::filesystem::recursive_directory_iterator(headers)) {
    if (file.is_regular_file()) read_option_structs(file.path(), structs);
  }
  return structs;
}

std::string in_lines(const std::string& paragraph) {
  constexpr std::size_t width = 120;
  if (paragraph.size() <= width) return paragraph + "\n\n";
  const std::size_t end = paragraph.rfind(' ', width);
  return paragraph.substr(0, end) + '\n' + in_lines(paragraph.substr(end + 1));
}

std::string as_cell(std::string text) {
  if (text.ends_with('.')) text.pop_back();
  for (std::size_t at = text.find('|'); at != std::string::npos; at = text.find('|', at + 2)) text.insert(at, "\\");
  return text;
}

/// `table` is null for a struct whose ranges depend on the other arguments, or that has none.
std::string section_on(const std::string& name, const DeclaredStruct& declared, const std::string& taken_by,
                       const OptionTable* table) {
  std::string text = "\n### " + name + "\n\n";
  const std::string about = taken_by + (taken_by.empty() || declared.comment.empty() ? "" : " ") + declared.comment;
  if (declared.members.empty()) return text + about + " It has no options.\n";
  if (!about.empty()) text += in_lines(about);
  text += table != nullptr ? "| Option | Default | Values | Meaning |\n|---|---|---|---|\n"
                           : "| Option | Default | Meaning |\n|---|---|---|\n";
  for (const auto& [option, initializer, comment] : declared.members) {
    EXPECT_FALSE(comment.empty()) << name << "::" << option << " has no comment";
    text += join("| `", option, "` | ", initializer == "{}" ? "Not given" : join("`", initializer, "`"), " | ");
    if (table != nullptr) {
      const auto* const field = table->find(option);
      const bool is_nested = option == "amg";
      EXPECT_TRUE(field != nullptr || is_nested) << name << "::" << option << " is not in the struct's table";
      text += (field != nullptr ? field->allowed() : "") + " | ";
    }
    text += as_cell(comment) + " |\n";
  }
  return text;
}

/// The page from its first made section.
std::string made_sections() {
  std::map<std::string, DeclaredStruct> structs = option_structs();
  std::string text = "## Solvers and preconditioners\n";
  const auto add = [&](const std::string& name, const std::string& taken_by, const OptionTable& table) {
    text += section_on(name, structs.at(name), taken_by, &table);
    structs.erase(name);
  };
  const auto add_for_owner = [&](const std::string& name, auto options) {
    const OptionTable table = table_of(options);
    add(name, "For `" + std::string(table.owner) + "`.", table);
  };
  nonzero::SolveOptions solve;
  std::string methods;
  for (const std::string_view method : nonzero::detail::method_names())
    methods += (methods.empty() ? "`\"" : ", `\"") + std::string(method) + "\"`";
  add("SolveOptions", "For the methods " + methods + '.', table_of(solve));
  add_for_owner("EigenOptions", nonzero::EigenOptions());
  for (PreconditionerChoice& kind : PreconditionerChoice::all()) {
    const std::string owner(kind.table().owner), name(kind.name());
    if (name != "none") add(owner + "Options", join("For `", owner, "`, or `\"", name, "\"`."), kind.table());
  }
  text += "\n## Formats and partitions\n";
  add_for_owner("TuneOptions", nonzero::TuneOptions());
  add_for_owner("EllOptions", nonzero::EllOptions());
  add_for_owner("SellpOptions", nonzero::SellpOptions());
  add_for_owner("HybOptions", nonzero::HybOptions());
  add_for_owner("BsrOptions", nonzero::BsrOptions());
  add_for_owner("PartitionOptions", nonzero::PartitionOptions());
  text += "\n## Others\n";
  for (const auto& [name, declared] : structs) text += section_on(name, declared, "", nullptr);
  return text;
}

TEST(OptionsManual, IsWhatTheHeadersAndTheTablesSay) {
  const std::filesystem::path page = std::filesystem::path(built::manual) / "options.md";
  const std::string found = read_file(page);
  const std::string expected = found.substr(0, found.find("## Solvers and preconditioners")) + made_sections();
  if (found == expected) return;
  const auto made = std::filesystem::absolute("options.md");
  std::ofstream(made) << expected;
  ADD_FAILURE() << "the page is out of date; run: cp " << made << ' ' << page;
}

}  // namespace
}  // namespace test
