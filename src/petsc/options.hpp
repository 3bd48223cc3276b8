// -pc_nonzero_type and -pc_nonzero_OPTION, from the tables of the options.
#pragma once

#include <petscoptions.h>

#include <array>
#include <nonzero/preconditioners/detail/choice.hpp>

#include "core/names.hpp"
#include "petsc/errors.hpp"

namespace nonzero::petsc {

/// The option's text, if it is given. With -help, PETSc prints it, with its `present` value and what is `allowed`.
/// PETSc's macros need the first argument under this name. Its type differs between versions.
template <class Items>
std::optional<std::string> ask(Items PetscOptionsObject, std::string_view name, const std::string& allowed,
                               const std::string& present) {
  std::array<char, 256> text{};
  PetscBool is_given = PETSC_FALSE;
  check(PetscOptionsString(detail::join("-pc_nonzero_", name).c_str(), allowed.c_str(), "Nonzero's docs/options.md",
                           present.c_str(), text.data(), text.size(), &is_given));
  return is_given ? std::optional<std::string>(text.data()) : std::nullopt;
}

/// `choice` with what the options database changes in it.
template <class Items>
detail::PreconditionerChoice with_options(Items items, detail::PreconditionerChoice choice) {
  std::vector<std::string_view> kinds;
  for (const auto& kind : detail::PreconditionerChoice::all()) kinds.push_back(kind.name());
  const auto kind = ask(items, "type", detail::one_of(kinds), std::string(choice.name()));
  if (kind && !detail::is_same_name(*kind, choice.name())) choice = detail::PreconditionerChoice::named(*kind);

  for (const detail::Field& field : choice.table().fields) {
    if (field.kind() == detail::Field::Kind::data) continue;
    const auto text = ask(items, field.name(), field.allowed(), field.text());
    const bool is_bare_flag = text && text->empty() && field.kind() == detail::Field::Kind::flag;
    if (text) field.set("PCNONZERO", is_bare_flag ? "true" : *text);
  }
  return choice;
}

/// As in "amg block_size=0 degree=2".
inline std::string as_text(detail::PreconditionerChoice choice) {
  std::string text(choice.name());
  for (const detail::Field& field : choice.table().fields) {
    if (!field.text().empty()) text += detail::join(" ", field.name(), "=", field.text());
  }
  return text;
}

}  // namespace nonzero::petsc
