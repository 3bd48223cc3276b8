// A kind of preconditioner with its options, however they were given. It needs no Kokkos.
#pragma once

#include <any>
#include <nonzero/core/detail/option_table.hpp>

namespace nonzero::detail {

class PreconditionerChoice {
 public:
  /// "none".
  PreconditionerChoice();

  template <HasTable Options>
  PreconditionerChoice(const Options& options)
      : options_(options), table_([](std::any& any) { return table_of(std::any_cast<Options&>(any)); }) {}

  /// From text such as "amg degree=3".
  static PreconditionerChoice named(std::string_view text);

  /// Each kind, with its default options.
  static std::vector<PreconditionerChoice> all();

  /// As `named` takes it.
  std::string_view name() const;

  /// For a Krylov method that is not ours, and may count on a linear preconditioner. What the user has chosen stands.
  PreconditionerChoice for_foreign_method() const;

  /// Its fields are this object's.
  OptionTable table() { return table_(options_); }

  /// Null for another kind.
  template <class Options>
  const Options* as() const {
    return std::any_cast<Options>(&options_);
  }

 private:
  std::any options_;
  OptionTable (*table_)(std::any&);
};

/// The fields of them all, in one table. A name can stand in it more than once.
OptionTable tables_of(std::vector<PreconditionerChoice>& choices);

}  // namespace nonzero::detail
