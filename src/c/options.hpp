// The options of an nz_solver, by their names.
#pragma once

#include <nonzero/preconditioners/detail/preconditioner_map.hpp>
#include <nonzero/solvers/control.hpp>
#include <tuple>

#include "c/session.hpp"

namespace nonzero::c {

static_assert(NZ_CHEBYSHEV == static_cast<int>(AmgSmoother::chebyshev) &&
              NZ_L1_JACOBI == static_cast<int>(AmgSmoother::l1_jacobi));

/// It holds those of every preconditioner, so that an application can change the name alone.
struct Options {
  std::string preconditioner;
  bool keep_preconditioner = false;
  SolveOptions solve = {};
  AmgOptions amg = {};  // its block_size is block-jacobi's too
  ChebyshevOptions chebyshev = {};
  IluOptions ilu = {};
  GaussSeidelOptions gauss_seidel = {};
  RowList constraints = {};

  /// Refuses an unknown name, and a value of the wrong kind. The library checks the ranges.
  void set(std::string_view option, double value) {
    const auto whole = [&] {
      if (!(std::abs(value) <= detail::largest_index<int>) || value != std::floor(value))
        refuse(option, " is ", value, ", but must be a whole number up to ", detail::largest_index<int>);
      return static_cast<int>(value);
    };
    const auto flag = [&] {
      if (value != 0 && value != 1) refuse(option, " is ", value, ", but must be 0 or 1");
      return value == 1;
    };
    if (std::isnan(value)) refuse(option, " is not a number");
    if (option == "rtol") {
      solve.rtol = value;
    } else if (option == "atol") {
      solve.atol = value;
    } else if (option == "max_iterations") {
      solve.max_iterations = whole();
    } else if (option == "restart") {
      solve.restart = whole();
    } else if (option == "keep_preconditioner") {
      keep_preconditioner = flag();
    } else if (option == "block_size") {
      amg.block_size = whole();
    } else if (option == "strength_threshold") {
      amg.strength_threshold = value;
    } else if (option == "smoother") {
      amg.smoother = static_cast<AmgSmoother>(whole());
    } else if (option == "degree") {
      (preconditioner == "chebyshev" ? chebyshev.degree : amg.degree) = whole();
    } else if (option == "coarse_rows") {
      amg.coarse_rows = whole();
    } else if (option == "single_precision") {
      amg.single_precision = flag();
    } else if (option == "expected_cycles") {
      amg.expected_cycles = whole();
    } else if (option == "eigenvalue_ratio") {
      chebyshev.eigenvalue_ratio = value;
    } else if (option == "largest_eigenvalue") {
      chebyshev.largest_eigenvalue = value;
    } else if (option == "shift") {
      ilu.shift = value;
    } else if (option == "sweeps") {
      gauss_seidel.sweeps = whole();
    } else if (option == "relaxation") {
      gauss_seidel.relaxation = value;
    } else {
      refuse("there is no option '", option, "'");
    }
  }

  /// The numbers whose change takes another set-up.
  auto of_set_up() const {
    return std::tie(amg.block_size, amg.strength_threshold, amg.smoother, amg.degree, amg.coarse_rows, chebyshev.degree,
                    chebyshev.eigenvalue_ratio, chebyshev.largest_eigenvalue, ilu.shift, gauss_seidel.sweeps,
                    gauss_seidel.relaxation);
  }

  detail::PreconditionerChoice kind(const SharedMatrix& schur) const {
    if (preconditioner == "block-jacobi") return BlockJacobiOptions{amg.block_size};
    if (preconditioner == "chebyshev") return chebyshev;
    if (preconditioner == "ilu") return ilu;
    if (preconditioner == "gauss-seidel") return gauss_seidel;
    if (preconditioner == "amg") return amg;
    if (preconditioner == "saddle-point") return SaddlePointOptions{constraints, schur, amg};
    return preconditioner;
  }
};

}  // namespace nonzero::c
