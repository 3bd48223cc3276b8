// Ilu: judging the pivots, and shifting the diagonal until they will do.
#include <nonzero/core/detail/sums.hpp>

#include "preconditioners/ilu_factors.hpp"
#include "preconditioners/kinds.hpp"

namespace nonzero::detail {
namespace {

/// Shifts double from the first to the last. Beyond that the factors are hardly more than the diagonal.
constexpr double first_shift = 0x1p-10, last_shift = 0x1p10;

/// A matrix's values in the pattern of its factors.
template <class Scalar, class Exec>
struct Original {
  const IluPattern<Exec>& pattern;
  const Scalar* a;

  Index rows() const { return pattern.merged.rows; }

  /// Whether it is Hermitian but for rounding, with a diagonal of one sign.
  bool looks_definite(const Exec& exec) const {
    const GraphView g = pattern.graph();
    const int* const own = pattern.diagonal.data();
    const Scalar* const values = a;
    return !any_entry(
        "Nonzero::Ilu::hermitian", exec, pattern.merged.offsets, length(pattern.merged.columns),
        NONZERO_LAMBDA(Index i, Index e) {
          const int j = g.columns[e], mirror = g.find(j, i);
          const double size = sqrt(double(magnitude(values[own[i]]))) * sqrt(double(magnitude(values[own[j]])));
          return size == 0 || (real_part(values[own[i]]) > 0) != (real_part(values[own[0]]) > 0) ||
                 magnitude(values[e] - (mirror < 0 ? Scalar(0) : conjugate(values[mirror]))) > 1e-5 * size;
        });
  }

  /// The first row with factors that are not finite, or whose pivot is no more than `share` of its diagonal entry.
  Index first_small_pivot(const Exec& exec, const Scalar* factors, double share) const {
    const GraphView g = pattern.graph();
    const int* const own = pattern.diagonal.data();
    const Scalar* const values = a;
    return first_where(
        "Nonzero::Ilu::pivots", exec, g.rows, NONZERO_LAMBDA(Index i) {
          bool sound = magnitude(factors[own[i]]) > share * magnitude(values[own[i]]);
          for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) sound = sound && is_finite(factors[e]);
          return !sound;
        });
  }

  Index first_turned_pivot(const Exec& exec, const Scalar* factors) const {
    const int* const own = pattern.diagonal.data();
    const Scalar* const values = a;
    return first_where(
        "Nonzero::Ilu::signs", exec, rows(),
        NONZERO_LAMBDA(Index i) { return (real_part(factors[own[i]]) > 0) != (real_part(values[own[i]]) > 0); });
  }

  /// L U has the wrong curvature along v = U^-1 e_row. If A has it too, A is indefinite, and that pivot is right.
  bool shares_turned_pivot(const Exec& exec, const Scalar* factors, Index row) const {
    const GraphView g = pattern.graph();
    const int* const own = pattern.diagonal.data();
    const Scalar* const values = a;
    const auto v = allocate<Scalar, Exec>("Nonzero::Ilu::direction", g.rows);
    for_each(
        "Nonzero::Ilu::direction", exec, g.rows,
        NONZERO_LAMBDA(Index i) { v(i) = i == row ? factors[own[i]] : Scalar(0); });
    pattern.solve_upper(exec, factors, v.data(), row);
    return sum_of<double>(
               "Nonzero::Ilu::curvature", exec, row + 1, NONZERO_LAMBDA(Index i) {
                 Scalar product = 0;
                 for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) product += values[e] * v(g.columns[e]);
                 return real_part(values[own[0]]) > 0 ? real_dot(v(i), product) : -real_dot(v(i), product);
               }) < 0;
  }
};

template <class Scalar, class Exec>
class IluMap final : public PreconditionerMap<Scalar, Exec> {
 public:
  IluMap(const LinearMap<Scalar, Exec>& A, const IluOptions& options)
      : PreconditionerMap<Scalar, Exec>(A), options_(options) {}

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    const auto A = map->entries(exec);
    if (given_.learn_or_require(exec, "Ilu::update_values", pattern_of(A->local)))
      pattern_.analyse(exec, pattern_of(A->local));
    const auto values = allocate<Scalar, Exec>("Nonzero::Ilu::values", length(pattern_.merged.columns));
    sum_buckets(exec, pattern_.merged.sources, 0, A->local.nnz(), Listed<Scalar>{A->local.values().data(), 1},
                values.data(), 1, false);
    const auto factors = allocate<Scalar, Exec>("Nonzero::Ilu::factors", length(values));
    double shift = 0;
    together(map->ranks().get(), [&] { shift = factor(exec, {pattern_, values.data()}, factors, A->first_row); });
    factors_ = factors;
    shift_ = shift;
  }

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    pattern_.solve_lower(exec, factors_.data(), x, y);
    pattern_.solve_upper(exec, factors_.data(), y, this->rows());
  }

  void assign_transposed(const Exec& exec, const Scalar* x, Scalar* y) const override {
    copy_vector(exec, Strided<const Scalar>{x, this->rows()}, Strided<Scalar>{y, this->rows()});
    pattern_.solve_transposed(exec, factors_.data(), y);
  }

  std::string report() const override {
    return join("ILU(0) in ", pattern_.lower.count(), " dependent steps",
                shift_ == 0 ? "" : join(", with a diagonal shift of ", shift_),
                shift_ == 0 || options_.shift ? "\n" : ", because a pivot failed without\n");
  }

 private:
  /// Returns the shift.
  double factor(const Exec& exec, const Original<Scalar, Exec>& A, const Array<Scalar, Exec>& factors,
                Index first_row) const {
    const Index n = A.rows();
    const auto attempt = [&](double shift, double least_share) {
      copy_view(exec, factors, Array<const Scalar, Exec>(A.a, length(factors)));
      pattern_.factor(exec, factors.data(), static_cast<real_t<Scalar>>(shift));
      return A.first_small_pivot(exec, factors.data(), least_share);
    };
    const auto refuse = [&](Index row, const char* hint) {
      fail("Ilu", "row ", first_row + row, " has a zero pivot, or factors that are not finite", hint);
    };
    if (options_.shift) {
      if (const Index bad = attempt(*options_.shift, 0); bad < n) refuse(bad, "; raise the shift, or leave it out");
      return *options_.shift;
    }

    // Cg needs the factors of a definite matrix to be definite too.
    const Index bad = attempt(0, noise_share<Scalar>), turned = A.first_turned_pivot(exec, factors.data());
    if (bad == n && turned == n) return 0;
    const bool definite =
        A.looks_definite(exec) && (bad <= turned || !A.shares_turned_pivot(exec, factors.data(), turned));
    if (bad == n && !definite) return 0;
    // The exact factors of a definite matrix would have pivots of at least the shift; smaller ones are unstable.
    for (double shift = first_shift; shift <= last_shift; shift *= 2) {
      if (attempt(shift, shift / 2) == n && (!definite || A.first_turned_pivot(exec, factors.data()) == n))
        return shift;
    }
    if (const Index unshifted = attempt(0, 0); unshifted < n)
      refuse(unshifted, ", with any shift of the diagonal; for constraints and pressures, use SaddlePoint");
    return 0;
  }

  IluOptions options_;
  Fingerprint given_;
  IluPattern<Exec> pattern_;
  Array<Scalar, Exec> factors_;
  double shift_ = 0;
};

}  // namespace

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const IluOptions& options) {
  return std::make_shared<IluMap<Scalar, Exec>>(A, options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const IluOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
