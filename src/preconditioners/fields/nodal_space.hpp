// A subspace on the vertices, whose correction is a cycle of multigrid. The cycle is real even if the matrix is not.
#pragma once

#include "preconditioners/amg/amg.hpp"
#include "preconditioners/fields/subspace.hpp"

namespace nonzero::detail {

/// The two parts of a complex vector are two columns to it.
template <class Real, class Wide, class Exec>
class RealCycleMap final : public AssigningMap<Wide, Exec> {
 public:
  explicit RealCycleMap(MapPointer<Real, Exec> cycle)
      : AssigningMap<Wide, Exec>(cycle->rows()), cycle_(std::move(cycle)) {}

  void assign(const Exec& exec, const Wide* b, Wide* x) const override {
    const Index n = this->rows(), parts = is_complex<Wide> ? 2 : 1;
    const auto* const given = reinterpret_cast<const double*>(b);
    auto* const result = reinterpret_cast<double*>(x);
    if constexpr (std::is_same_v<Real, double>) {
      cycle_->apply(exec, Op::none, side_by_side(given, n, parts), {}, side_by_side(result, n, parts));
    } else {
      const auto room = rounded_.lease(exec, 2 * aligned_length(n * parts));
      Real *const from = room.data, *const to = from + aligned_length(n * parts);
      copy_vector(exec, Strided<const double>{given, n * parts}, Strided<Real>{from, n * parts});
      cycle_->apply(exec, Op::none, side_by_side<const Real>(from, n, parts), {}, side_by_side(to, n, parts));
      copy_vector(exec, Strided<const Real>{to, n * parts}, Strided<double>{result, n * parts});
    }
  }

 private:
  MapPointer<Real, Exec> cycle_;
  ScratchVector<Real, Exec> rounded_;
};

/// `Scalar` is the caller's.
template <class Scalar, class Exec>
class NodalSpace {
  using Wide = wide_t<Scalar>;
  using Real = real_t<Scalar>;

 public:
  /// The `name` is for the report.
  NodalSpace(const char* name, Subspace<Wide, Exec> subspace, std::shared_ptr<const Ranks> ranks)
      : name_(name), subspace_(std::move(subspace)), ranks_(std::move(ranks)) {}

  const Subspace<Wide, Exec>& subspace() const { return subspace_; }

  /// For these values of A, and times `weight`. It is null if A has no energy in the subspace.
  MapPointer<Wide, Exec> correction(Context<Exec>& context, const FieldMatrix<Wide, Exec>& A, double weight = 1) {
    const FieldMatrix<Wide, Exec> B = subspace_.project(context, A, epsilon<Scalar>);
    free_rows_ = B.count_free(context);
    if (multigrid_ && has_other_free_rows(context, B)) multigrid_ = nullptr;  // whose aggregates cover only those
    terms_ = B.terms;
    if (free_rows_ == 0) return nullptr;

    const RealTwin twin = RealTwin::of(context, B);
    if (!multigrid_) multigrid_ = Multigrid<Real, Exec>::make(B.graph.rows.count, ranks_, {.block_size = 1});
    multigrid_->set_values(context, {B.graph, twin.values<double>(context, B)});
    return subspace_.through(context, A, factors_of_free_rows(context, B, std::sqrt(weight), twin),
                             std::make_shared<RealCycleMap<Real, Wide, Exec>>(multigrid_));
  }

  /// Multigrid's advice is left out, as it is about a matrix that the caller has not made.
  std::string report() const {
    if (!multigrid_) return join("for ", name_, ": nothing, as A has no energy in them\n");
    const std::string levels = multigrid_->report();
    return join("for ", name_, ", on ", free_rows_, " of ", subspace_.graph().rows.total(),
                " rows: ", levels.substr(0, levels.find("note: ")));
  }

  /// Public, as nvcc allows device lambdas nowhere else.
  bool has_other_free_rows(Context<Exec>& context, const FieldMatrix<Wide, Exec>& B) const {
    const double *const before = terms_.data(), *const now = B.terms.data();
    const Index rows = B.graph.rows.count;
    return context.any(rows > first_where(
                                  "Nonzero::AuxiliarySpace::compare", context.exec, rows,
                                  NONZERO_LAMBDA(Index i) { return (before[i] > 0) != (now[i] > 0); }));
  }

 private:
  const char* name_;
  Subspace<Wide, Exec> subspace_;
  std::shared_ptr<const Ranks> ranks_;
  std::shared_ptr<Multigrid<Real, Exec>> multigrid_;
  Buffer<double> terms_;  // of the last matrix
  Index free_rows_ = 0;
};

}  // namespace nonzero::detail
