// A flag for each field of the library's option tables: --max-iterations for max_iterations.
#pragma once

#include <CLI/CLI.hpp>
#include <map>
#include <nonzero/core/detail/option_table.hpp>

#include "options.hpp"

namespace bench {

class TableFlags {
 public:
  /// The table's values are shown as the defaults.
  void add(CLI::App& command, const nonzero::detail::OptionTable& table);
  /// One for each option of any preconditioner. A matrix or a list comes from a file.
  void add_for_preconditioners(CLI::App& command);

  /// Sets the fields whose flags were given.
  void apply(const nonzero::detail::OptionTable& table) const;
  /// Takes text such as "amg degree=3", and then the flags. Refuses one that this preconditioner would ignore.
  void choose_preconditioner(const std::string& text, Options& options) const;

 private:
  CLI::Option* add_flag(CLI::App& command, const nonzero::detail::Field& field, const std::string& description);

  std::map<std::string_view, std::string> given_;  // by the name of the field
};

/// "amg or saddle-point".
std::string preconditioners_with(std::string_view option);

}  // namespace bench
