// Symmetric multicolour Gauss-Seidel. Rows of one colour share no entry, so they are relaxed at once.
#include "core/instantiate.hpp"
#include "graph/kokkos_kernels/kokkos_kernels.hpp"
#include "graph/structure.hpp"
#include "preconditioners/smoother.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec>
class GaussSeidelInverse final : public Inverse<Scalar, Exec> {
 public:
  GaussSeidelInverse(Index rows, const GaussSeidelOptions& options) : Inverse<Scalar, Exec>(rows), options_(options) {
    require_kokkos_kernels("GaussSeidel");
    require_positive("GaussSeidel", "sweeps", options.sweeps);
    if (!(options.relaxation > 0 && options.relaxation < 2))
      fail("GaussSeidel", "relaxation is ", options.relaxation, ", but must lie between 0 and 2");
  }

  void update(const Exec& exec, const Source<Scalar, Exec>& A) override {
    bool first = false;
    Array<Scalar, Exec> inverse;
    together(A.whole.ranks.get(), [&] {
      first = pattern_.learn_or_require(exec, "GaussSeidel::update_values", pattern_of(A.local));
      inverse = Smoother<Scalar, Exec>::invert_diagonal(exec, "GaussSeidel", A.local, A.first_row);
    });
    if (first) {
      graph_ = Structure<Exec>::graph_of(exec, "GaussSeidel", pattern_of(A.local));
      graph_.columns = converted<int, Exec>(exec, "Nonzero::GaussSeidel::columns", graph_.columns);
      colours_ =
          Structure<Exec>::group_rows(exec, colour_nodes(exec, Structure<Exec>::undirected(exec, graph_, nullptr)));
    }
    values_ = converted<Scalar, Exec>(exec, "Nonzero::GaussSeidel::values", A.local.values());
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
    fill(exec, x, this->rows(), Scalar(0));
    const int count = colours_.count();
    for (int sweep = 0; sweep < options_.sweeps; ++sweep) {
      for (int k = 0; k < 2 * count; ++k)
        colours_.for_each_row("Nonzero::GaussSeidel", exec, std::min(k, 2 * count - 1 - k), relax);
    }
  }

  std::string report() const override { return join("symmetric Gauss-Seidel in ", colours_.count(), " colours\n"); }

 private:
  GaussSeidelOptions options_;
  Fingerprint pattern_;
  Graph<Exec> graph_;
  RowGroups<Exec> colours_;
  Array<Scalar, Exec> values_, inverse_diagonal_;
};

}  // namespace

template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, const GaussSeidelOptions& options) {
  return std::make_shared<GaussSeidelInverse<Scalar, Exec>>(rows, options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template InversePointer<Scalar, Exec> make_inverse<Scalar, Exec>(Index, const GaussSeidelOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
