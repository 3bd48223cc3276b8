#include "core/names.hpp"
#include "preconditioners/kinds.hpp"

namespace nonzero::detail {

PreconditionerChoice::PreconditionerChoice() : PreconditionerChoice(IdentityOptions()) {}

PreconditionerChoice PreconditionerChoice::named(std::string_view text) {
  const NameAndOptions given(text);
  std::vector<std::string_view> names;
  for_each_preconditioner([&](const auto& kind) { names.push_back(kind.name); });
  PreconditionerChoice choice = all()[place_of_name("Preconditioner", "preconditioner", given.name, names)];
  choice.table().set(given.options);
  return choice;
}

std::vector<PreconditionerChoice> PreconditionerChoice::all() {
  std::vector<PreconditionerChoice> choices;
  for_each_preconditioner([&]<class Kind>(Kind) { choices.emplace_back(typename Kind::Options()); });
  return choices;
}

std::string_view PreconditionerChoice::name() const {
  std::string_view name;
  for_each_preconditioner([&]<class Kind>(Kind kind) {
    if (as<typename Kind::Options>() != nullptr) name = kind.name;
  });
  return name;
}

PreconditionerChoice PreconditionerChoice::for_foreign_method() const {
  PreconditionerChoice choice = *this;
  auto* const amg = std::any_cast<AmgOptions>(&choice.options_);
  if (amg != nullptr && amg->linearity == AmgLinearity::automatic) amg->linearity = AmgLinearity::full;
  return choice;
}

OptionTable tables_of(std::vector<PreconditionerChoice>& choices) {
  OptionTable all{"Preconditioner", {}};
  for (PreconditionerChoice& choice : choices) all = all + choice.table();
  return all;
}

}  // namespace nonzero::detail
