// What an eigensolver finds out before it iterates: which rows are free, their units, and whether K and M are
// Hermitian.
//
// A row's weight is the larger of |K_ii| and `scale` |M_ii|, where `scale` is about as large as the wanted eigenvalues
// can be. All else comes from products with a few random vectors, the probes, so it serves for an Operator too.
#pragma once

#include <numeric>

#include "solvers/lobpcg/mode_judge.hpp"
#include "solvers/lobpcg/pencil.hpp"

namespace nonzero::detail {

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
class PencilSurvey {
  using Tall = Columns<Scalar>;
  using Wide = wide_t<Scalar>;

 public:
  static constexpr int probes = 8;

  /// The three arrays are room for the probes.
  PencilSurvey(Pencil<Scalar, Exec>& pencil, const Tall& a, const Tall& b, const Tall& c)
      : pencil_(pencil),
        tall_(pencil.tall),
        of_K_(pencil.units_of_K),
        of_M_(pencil.units_of_M),
        x_(packed(a)),
        Kx_(packed(b)),
        Mx_(packed(c)) {}

  /// Sets the pencil's lists. Refuses a K or M that is not Hermitian, and fewer free rows than `wanted`.
  PencilTraits run(int wanted) {
    find_free_rows();
    require_constraints_of_M_in_K();
    if (!find_units_of(pencil_.K, of_K_) || !find_units_of(pencil_.M, of_M_) || !weigh_rows(wanted))
      return {.failure = SolveStatus::not_finite};
    RowCounts counts = count_rows();
    if (counts.free < wanted) refuse("X has ", wanted, " columns, but K has only ", counts.free, " free dofs");
    if (leave_out_rows(counts, wanted)) {
      weigh_rows(wanted);
      counts = count_rows();
    }
    traits_.free_rows = static_cast<Index>(counts.free);
    pencil_.all_free = counts.free == counts.all;
    if (counts.free < wanted) return {.failure = SolveStatus::breakdown};
    require_hermitian("K", Kx_);
    require_hermitian("M", Mx_);
    if (counts.multipliers > 0) return {.failure = SolveStatus::not_positive_definite};
    find_largest_unit();
    set_amplitudes();
    complete_units_of_K();
    find_scale_without_diagonal();
    return traits_;
  }

  /// The units are then 1 in the free rows, and 0 in the others.
  void find_free_rows() const {
    Scalar* const ones = x_.data;
    double* const units = pencil_.units;
    fill(tall_.exec, ones, x_.rows, Scalar(1));
    if (pencil_.constraints) pencil_.constraints->clear(tall_.exec, {ones, x_.rows});
    for_each(
        "Nonzero::lobpcg::free", tall_.exec, x_.rows, NONZERO_LAMBDA(Index i) { units[i] = real_part(ones[i]); });
  }

  /// Those of K alone are applied, so a mode has to meet those of M already.
  void require_constraints_of_M_in_K() const {
    if (pencil_.constraints_of_M == nullptr) return;
    const Tall x = x_, imposed = Mx_;
    tall_.fill_at_random(x, 0, by_row::Times{pencil_.units});
    pencil_.complete(x);
    tall_.copy(x, imposed);
    pencil_.constraints_of_M->impose(tall_.exec, nullptr, 0, imposed);
    const double tolerance = std::sqrt(epsilon<Scalar>);
    const double changed = count_where(NONZERO_LAMBDA(Index i) {
      double change = 0, size = 0;
      for (int k = 0; k < probes; ++k) {
        change += magnitude(imposed(i, k) - x(i, k));
        size += magnitude(x(i, k));
      }
      return change > tolerance * size;
    });
    if (changed > 0)
      refuse("M is Constrained in ", changed, " dofs in which K is not, or not alike. Give K the constraints");
  }

  /// The square roots of the sizes of its diagonal entries in the free rows. False if one is not finite.
  bool find_units_of(const LinearMap<Scalar, Exec>* map, double* roots) const {
    Scalar* const diagonal = x_.data;
    const double* const free = pencil_.units;
    if (map == nullptr) fill(tall_.exec, diagonal, x_.rows, Scalar(1));
    if (pencil_.has_ties() || (map != nullptr && !map->find_diagonal(tall_.exec, diagonal))) {
      estimate_units_of(map, roots);
    } else {
      for_each(
          "Nonzero::lobpcg::units", tall_.exec, x_.rows,
          NONZERO_LAMBDA(Index i) { roots[i] = free[i] == 0 ? 0 : sqrt(static_cast<double>(magnitude(diagonal[i]))); });
    }
    return count_where(NONZERO_LAMBDA(Index i) { return !is_finite(roots[i]); }) == 0;
  }

  /// Ruiz's equilibration, with the rows' lengths from probes. For a definite matrix it tends to the diagonal, within a
  /// small factor. Each pass halves the exponent of the error.
  void estimate_units_of(const LinearMap<Scalar, Exec>* map, double* roots) const {
    constexpr int most_passes = 16;
    const Tall y = Kx_;
    const double* const free = pencil_.units;
    for_each(
        "Nonzero::lobpcg::units", tall_.exec, y.rows, NONZERO_LAMBDA(Index i) { roots[i] = free[i]; });
    const auto improve = NONZERO_LAMBDA(Index i, double& unsettled) {
      if (roots[i] == 0) return;
      Norm norm;
      for (int k = 0; k < probes; ++k) norm.add(y(i, k));
      const double length = norm.value() / roots[i] / sqrt(double(probes));
      roots[i] *= sqrt(length);
      if (length > 2 || (length > 0 && length < 0.5)) unsettled += 1;
    };
    for (int pass = 0; pass < most_passes; ++pass) {
      tall_.fill_at_random(x_, 0, by_row::Over{roots});
      pencil_.complete(x_);
      pencil_.apply(map, x_, y);
      if (sum_over<double>("Nonzero::lobpcg::units", tall_.exec, tall_.ranks, y.rows, improve) == 0) break;
    }
    level_if_alike(roots);
  }

  /// Where the rows differ by no more than the probes' chance, that would only spoil the search.
  void level_if_alike(double* roots) const {
    constexpr double by_chance = 4;
    const double rows = count_where(NONZERO_LAMBDA(Index i) { return roots[i] != 0; });
    const auto add = NONZERO_LAMBDA(Index i, double& sum) { sum += roots[i]; };
    const double mean =
        sum_over<double>("Nonzero::lobpcg::units", tall_.exec, tall_.ranks, x_.rows, add) / larger(rows, 1);
    const auto is_alike = NONZERO_LAMBDA(Index i) {
      return roots[i] > mean / by_chance && roots[i] < mean * by_chance;
    };
    if (count_where(is_alike) < rows) return;
    for_each(
        "Nonzero::lobpcg::units", tall_.exec, x_.rows,
        NONZERO_LAMBDA(Index i) { roots[i] = roots[i] == 0 ? 0 : mean; });
  }

  /// The rows with mass whose K_ii / M_ii is at most `root` squared.
  double rows_up_to(double root) const {
    const double *const free = pencil_.units, *const K = of_K_, *const M = of_M_;
    return count_where(NONZERO_LAMBDA(Index i) { return free[i] != 0 && M[i] > 0 && K[i] / M[i] <= root; });
  }

  /// The square root of the `wanted`-th smallest K_ii / M_ii, or of the smallest but 0, to a power of 2 below. Nothing
  /// if all are 0.
  std::optional<double> root_of_scale(int wanted) const {
    int below = -512, above = 512;
    const double zeros = rows_up_to(0), all = rows_up_to(HUGE_VAL);
    if (zeros == all) return std::nullopt;
    const double needed = smaller(larger(zeros + 1, wanted), all);
    while (above - below > 1) {
      const int middle = (below + above) / 2;
      (rows_up_to(std::ldexp(1.0, middle)) >= needed ? above : below) = middle;
    }
    return std::ldexp(1.0, below);
  }

  /// Sets the units, and takes the probes in them. False if their products are not finite.
  bool weigh_rows(int wanted) {
    // In these units no entry of a definite K is above 1. Much longer rows belong to an indefinite K, whose diagonal
    // says nothing of its eigenvalues.
    constexpr double longest_definite_row = 64;
    constexpr int most_tries = 4;
    const std::optional<double> from_diagonal = root_of_scale(wanted);
    traits_.scale = squared(from_diagonal.value_or(1));
    for (int tried = 1;; ++tried) {
      set_units(std::sqrt(traits_.scale));
      tall_.fill_at_random(x_, probes, by_row::Over{pencil_.units});
      pencil_.multiply(x_, Kx_, Mx_);
      const double length = length_of(Kx_) / std::sqrt(larger(free_rows(), 1));
      if (!is_finite(length) || !is_finite(length_of(Mx_))) return false;
      traits_.row_length = larger(length, 1);
      const bool fits = length <= longest_definite_row && (from_diagonal || tried > 1 || length == 0);
      diagonal_tells_ = tried == 1;
      if (fits || tried == most_tries) return true;
      traits_.scale *= length;
    }
  }

  /// A row with no diagonal entry in either matrix gets 1.
  void set_units(double root_of_scale) const {
    double* const units = pencil_.units;
    const double *const K = of_K_, *const M = of_M_;
    for_each(
        "Nonzero::lobpcg::units", tall_.exec, x_.rows, NONZERO_LAMBDA(Index i) {
          const double unit = larger(K[i], root_of_scale * M[i]);
          if (units[i] != 0) units[i] = unit > 0 ? unit : 1;
        });
  }

  /// What the probes tell of a free row.
  struct Rows {
    enum class Kind {
      coupled,
      alone,       // K has only its diagonal entry
      marked,      // so has M, and the same one: the mark of a fixed dof
      massless,    // alone, and M has nothing: every mode is 0 there
      empty,       // as for a node that no element uses
      multiplier,  // coupled, with no diagonal entry in K or M
    };
    struct Fit {
      double diagonal, rest_of_K, rest_of_M;  // K_ii, and the lengths of the rows of K and of M less that, in the units
    };

    KOKKOS_FUNCTION Fit fit(Index i) const {
      double xx = 0, xKx = 0, of_K = 0, of_M = 0;
      const double unit = units[i];
      for (int k = 0; k < probes; ++k) {
        xx += squared(Wide(x(i, k)) * unit);
        xKx += real_dot(x(i, k), Kx(i, k));
      }
      for (int k = 0; k < probes; ++k) {
        const Wide own = Wide(x(i, k)) * (unit * xKx / xx);
        of_K += squared(Wide(Kx(i, k)) / unit - own);
        of_M += squared(Wide(Mx(i, k)) / unit - own);
      }
      return {xKx / xx, sqrt(of_K / xx), sqrt(of_M / xx)};
    }

    KOKKOS_FUNCTION Kind kind(Index i) const {
      // A penalty's row keeps its couplings. Those below the root of epsilon move no eigenvalue.
      const double rounding = 16 * precision, weak = sqrt(precision);
      const Fit row = fit(i);
      const double size = magnitude(row.diagonal);
      if (K[i] == 0 && M[i] == 0) return size == 0 && row.rest_of_K == 0 ? Kind::empty : Kind::multiplier;
      if (row.rest_of_K > weak * size) return Kind::coupled;
      if (M[i] == 0) return row.rest_of_K <= rounding * size && row.diagonal > 0 ? Kind::massless : Kind::alone;
      return row.rest_of_M <= weak * size && size > 0 ? Kind::marked : Kind::alone;
    }

    Tall x, Kx, Mx;
    const double *units, *K, *M;
    double precision;
  };

  struct RowCounts {
    double all = 0, free = 0, coupled = 0, marked = 0, massless = 0, empty = 0, multipliers = 0;
  };

  RowCounts count_rows() const {
    using Kind = typename Rows::Kind;
    const Rows rows = probed_rows();
    return sum_over<RowCounts>(
        "Nonzero::lobpcg::rows", tall_.exec, tall_.ranks, x_.rows, NONZERO_LAMBDA(Index i, RowCounts & counts) {
          counts.all += 1;
          if (rows.units[i] == 0) return;
          counts.free += 1;
          const Kind kind = rows.kind(i);
          if (kind == Kind::coupled) counts.coupled += 1;
          if (kind == Kind::marked) counts.marked += 1;
          if (kind == Kind::massless) counts.massless += 1;
          if (kind == Kind::empty) counts.empty += 1;
          if (kind == Kind::multiplier) counts.multipliers += 1;
        });
  }

  /// Returns whether there were any. A marked row has the eigenvalue 1. That is a true one where the caller has given
  /// no M, has named the fixed dofs, has no body beside such rows, or asks for more modes than the body has.
  bool leave_out_rows(const RowCounts& counts, int wanted) {
    using Kind = typename Rows::Kind;
    const double idle = counts.massless + counts.empty;
    const bool marks_fix = pencil_.M != nullptr && pencil_.constraints == nullptr && counts.coupled > 0 &&
                           counts.free - idle - counts.marked >= wanted;
    traits_.marked_rows = marks_fix ? static_cast<Index>(counts.marked) : 0;
    if (idle == 0 && traits_.marked_rows == 0) return false;
    const Rows rows = probed_rows();
    double *const units = pencil_.units, *const of_M = of_M_;
    for_each(
        "Nonzero::lobpcg::rows", tall_.exec, x_.rows, NONZERO_LAMBDA(Index i) {
          if (units[i] == 0) return;
          const Kind kind = rows.kind(i);
          if (kind == Kind::massless || kind == Kind::empty || (marks_fix && kind == Kind::marked))
            units[i] = of_M[i] = 0;
        });
    return true;
  }

  /// By x^H A y against y^H A x. Less than a refusal needs may still keep the residuals from falling.
  void require_hermitian(const char* name, const Tall& product) {
    const double refused = larger(1e-5, 1e3 * epsilon<Scalar>);  // above the rounding of an assembly in float
    const Dense G = tall_.gram(x_, product, by_row::Plain{});
    double most = 0;
    for (int k = 0; k < probes; ++k) {
      for (int l = 0; l <= k; ++l) most = std::max(most, std::abs(G(k, l) - std::conj(G(l, k))));
    }
    const double length = length_of(product);
    if (most > refused * length) {
      refuse(name, " is not symmetric", is_complex<Scalar> ? " in the Hermitian sense" : "",
             ". If it holds only one triangle, from_triangle gives the whole. If the rows of fixed dofs were replaced, "
             "use Constrained instead");
    }
    traits_.nearly_hermitian = traits_.nearly_hermitian || most > noise_share<Scalar> * std::sqrt(free_rows()) * length;
  }

  /// Positive numbers are ordered as their bits are.
  void find_largest_unit() {
    const double* const units = pencil_.units;
    const Index bits = max_of(
        "Nonzero::lobpcg::units", tall_.exec, x_.rows,
        NONZERO_LAMBDA(Index i) { return static_cast<Index>(Bits<double>::of(units[i])); });
    std::memcpy(&traits_.largest_unit, &bits, sizeof bits);
    if (tall_.ranks) tall_.ranks->largest(&traits_.largest_unit, 1);
  }

  /// A stiff part may move as a whole, so a start gives every row the same kinetic energy, as far as the precision
  /// allows. But a row that its own diagonal entry holds, as by a penalty, is in no low mode.
  void set_amplitudes() const {
    constexpr double held = 1e-2;
    const double widest = std::pow(epsilon<Scalar>, -0.25), root_of_scale = std::sqrt(traits_.scale);
    const Rows rows = probed_rows();
    double* const amplitudes = pencil_.amplitudes;
    for_each(
        "Nonzero::lobpcg::amplitudes", tall_.exec, x_.rows, NONZERO_LAMBDA(Index i) {
          amplitudes[i] = 0;
          if (rows.units[i] == 0 || rows.M[i] == 0) return;
          const auto row = rows.fit(i);
          const double mass = root_of_scale * rows.M[i] / rows.units[i];
          amplitudes[i] = (row.rest_of_K < held * row.diagonal ? mass : smaller(1 / mass, widest)) / rows.units[i];
        });
  }

  /// Where K's diagonal says nothing of its row, that keeps the common unit.
  void complete_units_of_K() const {
    const double* const units = pencil_.units;
    double* const K = of_K_;
    const bool tells = diagonal_tells_;
    for_each(
        "Nonzero::lobpcg::units", tall_.exec, x_.rows, NONZERO_LAMBDA(Index i) {
          if (!tells || K[i] == 0 || units[i] == 0) K[i] = units[i];
        });
  }

  /// The stress stiffness of pure shear has only zeros on its diagonal, so the scale comes from its products.
  void find_scale_without_diagonal() {
    if (rows_up_to(HUGE_VAL) > 0) return;
    if (const double length = length_of(Mx_); length > 0) traits_.scale = std::sqrt(free_rows()) / length;
  }

  /// On all ranks.
  template <class Predicate>
  double count_where(const Predicate& holds) const {
    return sum_over<double>(
        "Nonzero::lobpcg::count", tall_.exec, tall_.ranks, x_.rows,
        NONZERO_LAMBDA(Index i, double& count) { count += holds(i) ? 1 : 0; });
  }

  double free_rows() const {
    const double* const units = pencil_.units;
    return count_where(NONZERO_LAMBDA(Index i) { return units[i] != 0; });
  }

 private:
  static Tall packed(const Tall& room) { return side_by_side(room.data, room.rows, probes); }

  template <class... Parts>
  [[noreturn]] static void refuse(const Parts&... parts) {
    throw SharedError(Cause::argument, join("nonzero::Lobpcg: ", parts...));
  }

  Rows probed_rows() const { return {x_, Kx_, Mx_, pencil_.units, of_K_, of_M_, epsilon<Scalar>}; }

  /// The mean length of the probes' products, in the units.
  double length_of(const Tall& product) const {
    const std::vector<double> lengths = tall_.norms(product, by_row::Over{pencil_.units});
    return std::accumulate(lengths.begin(), lengths.end(), 0.0) / probes;
  }

  Pencil<Scalar, Exec>& pencil_;
  const TallAlgebra<Scalar, Exec>& tall_;
  double *of_K_, *of_M_;
  Tall x_, Kx_, Mx_;
  PencilTraits traits_;
  bool diagonal_tells_ = true;  // the size of K's rows
};

}  // namespace nonzero::detail
