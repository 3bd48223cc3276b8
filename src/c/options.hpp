// The options of an nz_solver, by their names.
#pragma once

#include <algorithm>
#include <nonzero/preconditioners/detail/preconditioner_map.hpp>
#include <nonzero/solvers/control.hpp>

#include "c/session.hpp"

namespace nonzero::c {

static_assert(NZ_CHEBYSHEV == static_cast<int>(AmgSmoother::chebyshev) &&
              NZ_L1_JACOBI == static_cast<int>(AmgSmoother::l1_jacobi));

/// It ignores the options of other preconditioners, so that an application can change the name alone.
struct Options {
  std::string_view method;
  SolveOptions solve;
  bool keep_preconditioner = false;
  std::optional<double> near;  // for modes
  detail::PreconditionerChoice preconditioner;

  detail::OptionTable of_method() {
    return table_of(solve) + detail::OptionTable{{}, {{"keep_preconditioner", keep_preconditioner}, {"near", near}}};
  }

  /// Refuses a name or a value that no other preconditioner takes either.
  void set(std::string_view option, double value) {
    const detail::OptionTable own = of_method() + preconditioner.table();
    if (const detail::Field* const field = own.find(option)) return field->set(own.owner, value);
    std::vector<detail::PreconditionerChoice> others = detail::PreconditionerChoice::all();
    const detail::OptionTable all = own + tables_of(others);
    const detail::Field& first = all.at(option);
    const auto takes_it = [&](const detail::Field& field) {
      return field.name() == first.name() && field.allows(value);
    };
    if (std::ranges::none_of(all.fields, takes_it)) first.check(own.owner, value);
  }

  /// For an option that is no number. Returns whether the preconditioner has it.
  template <class T>
  bool give(std::string_view option, const T& value) {
    T* const member = preconditioner.table().member<T>(option);
    if (member != nullptr) *member = value;
    return member != nullptr;
  }

  /// The name of an option of any preconditioner that is a matrix, as its table has it.
  static std::string_view matrix_named(std::string_view option) {
    std::vector<detail::PreconditionerChoice> kinds = detail::PreconditionerChoice::all();
    detail::OptionTable matrices = tables_of(kinds);
    std::erase_if(matrices.fields, [](const detail::Field& field) { return field.as<SharedMatrix>() == nullptr; });
    return matrices.at(option).name();
  }
};

}  // namespace nonzero::c
