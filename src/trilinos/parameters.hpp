// A Teuchos::ParameterList as the choice of a preconditioner.
#pragma once

#include <Tpetra_CrsMatrix.hpp>

#include "core/names.hpp"
#include "trilinos/maps.hpp"

namespace nonzero::detail {

/// Reading it communicates nothing, so what takes communication is only listed.
template <class Scalar>
class TpetraParameters {
 public:
  using Vectors = Tpetra::MultiVector<Scalar>;
  using Coordinates = Tpetra::MultiVector<double>;

  TpetraParameters() = default;

  TpetraParameters(const char* function, const Teuchos::ParameterList& list) : function_(function) {
    for (auto at = list.begin(); at != list.end(); ++at) {
      if (!is_same_name(list.name(at), "Type")) continue;
      if (!list.entry(at).isType<std::string>()) refuse("Type", list.entry(at), "a string");
      choice = PreconditionerChoice::named(Teuchos::getValue<std::string>(list.entry(at)));
    }
    for (auto at = list.begin(); at != list.end(); ++at) read(list.name(at), list.entry(at));
  }

  PreconditionerChoice choice = AmgOptions();
  const Vectors* modes = nullptr;
  const Coordinates* coordinates = nullptr;
  std::vector<std::pair<std::string_view, const Tpetra::Operator<Scalar>*>> matrices;  // by their options' names

 private:
  void read(std::string name, const Teuchos::ParameterEntry& entry) {
    const OptionTable table = choice.table();
    std::vector<std::string_view> names = {"Type", "Coordinates", "Nullspace"};
    for (const Field& field : table.fields) {
      if (field.name() != "coordinates") names.push_back(field.name());
    }
    if (std::ranges::count(name, ' ') > 0) {
      std::string joined = name;
      std::ranges::replace(joined, ' ', '_');
      if (table.find(joined) != nullptr) name = joined;
    }
    const std::string_view known = names[place_of_name(function_, "parameter", name, names)];
    if (known == "Type") return;
    if (known == "Coordinates") {
      coordinates = pointer<Coordinates>(known, entry, "an RCP to a Tpetra::MultiVector<double>");
    } else if (known == "Nullspace" || table.member<NearNullSpace>(known) != nullptr) {
      modes = pointer<Vectors>(known, entry, "an RCP to a Tpetra::MultiVector of A's scalar");
    } else if (table.member<SharedMatrix>(known) != nullptr) {
      matrices.emplace_back(known, pointer<Tpetra::CrsMatrix<Scalar>>(known, entry, "an RCP to a Tpetra::CrsMatrix"));
    } else if (auto* const rows = table.member<RowList>(known)) {
      if (!entry.isType<Teuchos::Array<int>>()) refuse(known, entry, "an Array(int)");
      *rows = Teuchos::getValue<Teuchos::Array<int>>(entry).toVector();
    } else if (entry.isType<std::string>()) {
      table.at(known).set(function_, Teuchos::getValue<std::string>(entry));
    } else if (!set_number<int, double, bool, float, long long, long, unsigned, unsigned long>(table.at(known),
                                                                                               entry)) {
      refuse(known, entry, "a number or a string");
    }
  }

  /// Returns whether the entry is of one of these types.
  template <class... Numbers>
  bool set_number(const Field& field, const Teuchos::ParameterEntry& entry) const {
    return ((entry.isType<Numbers>() &&
             (field.set(function_, static_cast<double>(Teuchos::getValue<Numbers>(entry))), true)) ||
            ...);
  }

  template <class T>
  const T* pointer(std::string_view name, const Teuchos::ParameterEntry& entry, const char* wanted) const {
    if (entry.isType<Teuchos::RCP<T>>()) return Teuchos::getValue<Teuchos::RCP<T>>(entry).get();
    if (!entry.isType<Teuchos::RCP<const T>>()) refuse(name, entry, wanted);
    return Teuchos::getValue<Teuchos::RCP<const T>>(entry).get();
  }

  [[noreturn]] void refuse(std::string_view name, const Teuchos::ParameterEntry& entry, const char* wanted) const {
    fail(function_, "the parameter ", name, " is of type ", entry.getAny().typeName(), ", but must be ", wanted);
  }

  const char* function_ = "";
};

}  // namespace nonzero::detail
