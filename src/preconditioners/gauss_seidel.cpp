// Symmetric multicolour Gauss-Seidel. Rows of one colour share no entry, so they are relaxed at once.
#include "core/scatter.hpp"
#include "graph/independent_sets.hpp"
#include "graph/kokkos_kernels/kokkos_kernels.hpp"
#include "graph/structure.hpp"
#include "preconditioners/kinds.hpp"
#include "sparse/diagonal.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec>
class GaussSeidelMap final : public PreconditionerMap<Scalar, Exec> {
 public:
  GaussSeidelMap(const LinearMap<Scalar, Exec>& A, const GaussSeidelOptions& options)
      : PreconditionerMap<Scalar, Exec>(A), options_(options) {}

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    const auto A = map->entries(exec);
    bool first = false;
    Array<Scalar, Exec> inverse;
    together(map->ranks().get(), [&] {
      first = pattern_.learn_or_require(exec, "GaussSeidel::update_values", pattern_of(A->local));
      inverse = invert_diagonal(exec, "GaussSeidel", *A);
    });
    if (first) {
      graph_ = Structure<Exec>::graph_of(exec, "GaussSeidel", pattern_of(A->local));
      graph_.columns = converted<int, Exec>(exec, "Nonzero::GaussSeidel::columns", graph_.columns);
      colours_ =
          IndependentSets<Exec>::of(exec, colour_nodes(exec, Structure<Exec>::undirected(exec, graph_, nullptr)));
    }
    values_ = converted<Scalar, Exec>(exec, "Nonzero::GaussSeidel::values", A->local.values());
    inverse_diagonal_ = inverse;
  }

  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override {
    const GraphView g = graph_.view();
    const Scalar *const values = values_.data(), *const inverse = inverse_diagonal_.data();
    const auto omega = static_cast<real_t<Scalar>>(options_.relaxation);
    const auto relax = NONZERO_LAMBDA(int i) {
      Scalar residual = b[i];
      for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) residual -= values[e] * x[g.columns[e]];
      x[i] += omega * inverse[i] * residual;
    };
    sweep_from_zero(exec, relax, x);
  }

  /// The same sweeps on the transpose. Its columns are at hand, so each row corrects the residual of those it reaches.
  void assign_transposed(const Exec& exec, const Scalar* b, Scalar* x) const override {
    const GraphView g = graph_.view();
    const Scalar *const values = values_.data(), *const inverse = inverse_diagonal_.data();
    const auto omega = static_cast<real_t<Scalar>>(options_.relaxation);
    const auto room = residual_.lease(exec, this->rows());
    Scalar* const residual = room.data;
    const Scatter scatter(exec);
    const auto relax = NONZERO_LAMBDA(int i) {
      const Scalar step = omega * inverse[i] * residual[i];
      x[i] += step;
      for (int e = g.offsets[i]; e < g.offsets[i + 1]; ++e) scatter.add(residual[g.columns[e]], -values[e] * step);
    };
    copy_vector(exec, Strided<const Scalar>{b, this->rows()}, Strided<Scalar>{residual, this->rows()});
    sweep_from_zero(exec, relax, x);
  }

  std::string report() const override { return join("symmetric Gauss-Seidel in ", colours_.count(), " colours\n"); }

 private:
  template <class Relax>
  void sweep_from_zero(const Exec& exec, const Relax& relax, Scalar* x) const {
    fill(exec, x, this->rows(), Scalar(0));
    for (int sweep = 0; sweep < options_.sweeps; ++sweep) {
      for (const bool backwards : {false, true}) colours_.sweep("Nonzero::GaussSeidel", exec, relax, backwards);
    }
  }

  GaussSeidelOptions options_;
  Fingerprint pattern_;
  Graph<Exec> graph_;
  IndependentSets<Exec> colours_;
  Array<Scalar, Exec> values_, inverse_diagonal_;
  ScratchVector<Scalar, Exec> residual_;
};

}  // namespace

template <class Scalar, class Exec>
void require_possible(const GaussSeidelOptions& /*options*/) {
  require_kokkos_kernels("GaussSeidel");
}

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const GaussSeidelOptions& options) {
  require_possible<Scalar, Exec>(options);
  return std::make_shared<GaussSeidelMap<Scalar, Exec>>(A, options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec)                                  \
  template void require_possible<Scalar, Exec>(const GaussSeidelOptions&); \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const GaussSeidelOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
