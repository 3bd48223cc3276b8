// Direct as the caller sees it: any matrix with entries, and any finish. The folder `direct` has the factors.
#include "preconditioners/direct/sparse_inverse.hpp"
#include "preconditioners/kinds.hpp"
#include "sparse/import.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec>
class DirectMap final : public PreconditionerMap<Scalar, Exec> {
  using Wide = wide_t<Scalar>;

 public:
  explicit DirectMap(const LinearMap<Scalar, Exec>& A) : PreconditionerMap<Scalar, Exec>(A), inverse_(A.ranks()) {}

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    const auto given = map->entries(exec);
    const SplitMatrix<Wide, Exec> A = widened(exec, *given);
    Context<Exec> context(exec, map->ranks().get(), A);
    if (context.is_alone() != (!this->ranks() || this->ranks()->size() == 1))
      fail("Direct::update_values", "the matrix is ", context.is_alone() ? "not " : "",
           "distributed, unlike the first");
    pattern_.learn_or_require(exec, "Direct::update_values", pattern_of(A.local));
    if (!import_) import_ = Import<Wide, Exec>::of(context, A, 1, {});
    inverse_.set_values(context, {import_->graph, import_->values(context, "Direct::update_values", A)});
  }

  /// One pass over the factors serves all columns.
  Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
              Columns<Scalar> y) const override {
    if (x.data == y.data && finish.dots != nullptr)  // the sums need the former x
      return PreconditionerMap<Scalar, Exec>::apply(exec, op, x, finish, y);
    solve(exec, op, {x, finish, y});
    return UnfusedFinish<Scalar, Exec>::dots(exec, x, finish, y);
  }
  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override {
    solve(exec, Op::none, {{b, this->rows()}, {}, {x, this->rows()}});
  }
  void assign_transposed(const Exec& exec, const Scalar* b, Scalar* x) const override {
    solve(exec, Op::transpose, {{b, this->rows()}, {}, {x, this->rows()}});
  }

  /// Public, as nvcc allows device lambdas nowhere else.
  void solve(const Exec& exec, Op op, const FinishedColumns<Scalar>& to) const {
    inverse_.solve(
        exec, op, to.x, NONZERO_LAMBDA(Index i, int k, const Scalar& value) { to.store_element(i, k, value); });
  }

  std::string report() const override { return inverse_.factors().report(); }

 private:
  Fingerprint pattern_;
  std::optional<Import<Wide, Exec>> import_;
  SparseInverse<Wide, Exec> inverse_;
};

}  // namespace

template <class Scalar, class Exec>
void require_possible(const DirectOptions& /*options*/) {
  if (on_host<Exec> || is_complex<Scalar> || !GpuCholesky::is_built())
    MumpsLibrary::require_any("Direct", is_complex<Scalar>);
}

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const DirectOptions& options) {
  require_possible<Scalar, Exec>(options);
  return std::make_shared<DirectMap<Scalar, Exec>>(A);
}

#define NONZERO_INSTANTIATE(Scalar, Exec)                             \
  template void require_possible<Scalar, Exec>(const DirectOptions&); \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const DirectOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
