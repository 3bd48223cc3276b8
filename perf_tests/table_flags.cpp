#include "table_flags.hpp"

#include <algorithm>
#include <nonzero/core/error.hpp>

#include "core/names.hpp"

namespace bench {
namespace {

using nonzero::detail::Field;
using nonzero::detail::OptionTable;
using nonzero::detail::PreconditionerChoice;

std::string flag_of(std::string_view option) {
  std::string flag = nonzero::detail::join("--", option);
  std::ranges::replace(flag, '_', '-');
  return flag;
}

/// The benchmark makes a near null space of coordinates.
bool stands_for_modes(std::string_view option, const OptionTable& table) {
  return option == "coordinates" && table.find("near_null_space") != nullptr;
}

/// Its name, and the options that differ from their defaults.
std::string with_changed_options(PreconditionerChoice chosen) {
  std::string text(chosen.name());
  PreconditionerChoice plain = PreconditionerChoice::named(text);
  const OptionTable defaults = plain.table();
  for (const Field& field : chosen.table().fields) {
    if (field.text() != defaults.at(field.name()).text())
      text += nonzero::detail::join(" ", field.name(), "=", field.text());
  }
  return text;
}

}  // namespace

CLI::Option* TableFlags::add_flag(CLI::App& command, const Field& field, const std::string& description) {
  const std::string_view name = field.name();
  if (field.kind() == Field::Kind::flag)
    return command.add_flag_callback(
        flag_of(name), [this, name] { given_[name] = "true"; }, description);
  const auto keep = [this, name](const std::string& text) { given_[name] = text; };
  return command.add_option_function<std::string>(flag_of(name), keep, description)
      ->type_name(field.kind() == Field::Kind::data ? "FILE" : "VALUE");
}

void TableFlags::add(CLI::App& command, const OptionTable& table) {
  for (const Field& field : table.fields) {
    if (field.kind() == Field::Kind::data) continue;
    add_flag(command, field, nonzero::detail::join("Of ", table.owner))->default_str(field.text());
  }
}

void TableFlags::add_for_preconditioners(CLI::App& command) {
  std::vector<PreconditionerChoice> kinds = PreconditionerChoice::all();
  const OptionTable all = tables_of(kinds);
  for (const Field& field : all.fields) {
    if (all.find(field.name()) == &field) add_flag(command, field, "Of " + preconditioners_with(field.name()));
  }
}

void TableFlags::apply(const OptionTable& table) const {
  for (const auto& [name, text] : given_) {
    if (const Field* const field = table.find(name)) field->set(table.owner, std::string_view(text));
  }
}

void TableFlags::choose_preconditioner(const std::string& text, Options& options) const {
  options.chosen = PreconditionerChoice::named(text);
  options.preconditioner = options.chosen.name();
  const OptionTable table = options.chosen.table();
  for (const auto& [name, value] : given_) {
    const Field* const field = table.find(name);
    if (field == nullptr) {
      if (stands_for_modes(name, table)) continue;
      const std::string others = preconditioners_with(name);
      if (!others.empty()) throw CLI::ValidationError(flag_of(name) + " needs --preconditioner " + others);
    } else if (field->kind() == Field::Kind::data) {
      options.files[name] = value;
    } else {
      field->set(table.owner, std::string_view(value));
    }
  }
  options.preconditioner_in_full = with_changed_options(options.chosen);
}

std::string preconditioners_with(std::string_view option) {
  std::vector<std::string_view> names;
  for (PreconditionerChoice& kind : PreconditionerChoice::all()) {
    if (kind.table().find(option) != nullptr || stands_for_modes(option, kind.table())) names.push_back(kind.name());
  }
  return nonzero::detail::one_of(names);
}

}  // namespace bench
