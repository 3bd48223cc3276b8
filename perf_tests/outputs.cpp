#include "outputs.hpp"

#include <nonzero/io/detail/text_file.hpp>
#include <set>

#include "report/report.hpp"
#include "world.hpp"

namespace bench {
namespace {

using nonzero::detail::LineReader;

bool holds_results(LineReader& lines) {
  if (!lines.ahead().starts_with('{')) return false;  // spares reading a large matrix
  std::string text;
  for (std::string_view line; lines.next(line);) text += line;
  return is_json_of_a_run(text);
}

bool holds_plot(LineReader& lines) { return lines.ahead().starts_with(plot_opening); }

bool holds_solution(LineReader& lines) {
  std::string_view line;
  return lines.next(line) && lines.next(line) && line == std::string("% ") + solution_comment;
}

struct Output {
  const char* option;
  std::string path;
  bool (*is_earlier_one)(LineReader&);
};

/// A device, a pipe and an empty file have nothing to lose.
bool would_lose_data(const Output& output) {
  std::error_code absent;
  if (!std::filesystem::is_regular_file(output.path, absent) || std::filesystem::is_empty(output.path, absent))
    return false;
  try {
    LineReader lines("bench", output.path);
    return !output.is_earlier_one(lines);
  } catch (const nonzero::Error&) {
    return true;  // every output can be read back as text
  }
}

}  // namespace

void check_outputs(const Options& options, const std::vector<Problem>& problems) {
  if (!options.solution.empty() && options.problems.size() > 1) throw nonzero::Error("--solution takes one problem");
  std::vector<std::string> inputs = options.input_files();
  for (const Problem& problem : problems) inputs.insert(inputs.end(), {problem.name, problem.mesh});
  std::set<std::filesystem::path> taken;
  for (const Output& output :
       {Output{"--json", options.json, holds_results}, Output{"--plot", options.plot, holds_plot},
        Output{"--solution", options.solution, holds_solution}}) {
    const std::string& path = output.path;
    if (path.empty()) continue;
    std::error_code absent;
    for (const std::string& input : inputs) {
      if (std::filesystem::equivalent(path, input, absent))
        throw nonzero::Error(path + " is both an input and an output");
    }
    if (would_lose_data(output)) {
      throw nonzero::Error(nonzero::detail::join(output.option, " would overwrite ", path, ", which no earlier ",
                                                 output.option, " wrote; name another file, or remove this one"));
    }
    const nonzero::detail::OutputFile trial("bench", path);
    if (!taken.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path))).second)
      throw nonzero::Error(path + " is given to two of --json, --plot and --solution");
  }
}

void write_output(const std::string& path, const std::string& text) {
  if (path.empty() || world().rank > 0) return;
  nonzero::detail::OutputFile file("bench", path);
  file.write(text);
  file.commit();
}

}  // namespace bench
