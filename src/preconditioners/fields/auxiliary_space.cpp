// Hiptmair and Xu's preconditioners for edge and face elements. What a smoother leaves of an error is nearly a vector
// that the curl or the divergence annihilates, plus a linear vector field. So these correct each other in turn:
//
//   edges   smoother, gradients, fields, gradients, smoother
//   faces   smoother, curls, fields, fields, curls, smoother     where the curls get: smoother, fields, smoother
//
// Each list reads the same backwards, which makes it symmetric. The gradients and the fields get a cycle of multigrid.
#include <nonzero/core/detail/rounding_map.hpp>

#include "preconditioners/fields/fit.hpp"
#include "preconditioners/fields/nodal_space.hpp"
#include "preconditioners/fields/smoothing.hpp"
#include "preconditioners/kinds.hpp"
#include "sparse/import.hpp"

namespace nonzero::detail {
namespace {

/// The three components of the fields can all make the same correction. Below 2/3, their sum still reduces every error,
/// which a part that comes twice has to.
constexpr double weight_of_fields = 0.65;

template <class Scalar, class Exec>
class AuxiliarySpaceMap final : public PreconditionerMap<Scalar, Exec> {
  using Wide = wide_t<Scalar>;
  using Map = MapPointer<Wide, Exec>;
  using Matrix = FieldMatrix<Wide, Exec>;

 public:
  AuxiliarySpaceMap(const LinearMap<Scalar, Exec>& A, AuxiliarySpaceOptions options)
      : PreconditionerMap<Scalar, Exec>(A), options_(std::move(options)) {}

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    constexpr const char* function = "AuxiliarySpace::update_values";
    const auto given = map->entries(exec);
    const SplitMatrix<Wide, Exec> split = widened(exec, *given);
    Context<Exec> context(exec, map->ranks().get(), split);
    if (!map->ranks() != !this->ranks()) fail(function, "the matrix is distributed, or was so before, but not both");
    const bool first = pattern_.learn_or_require(exec, function, pattern_of(split.local));
    if (first) imported_ = Import<Wide, Exec>::of(context, split, 1, {});
    Matrix A = Matrix::of_callers(context, imported_.graph, imported_.values(context, function, split));
    if (first) find_subspaces(context, A);
    // On edges, complex residuals save two fifths of the iterations. The longer chain of the faces can diverge on them.
    if (curls_) A = real_twin(context, A);
    fixed_rows_ = A.graph.rows.total() - A.count_free(context);

    const Map kernel = curls_ ? correction_by_curls(context, A) : gradients_->correction(context, A);
    const Map fields = fields_->correction(context, A, weight_of_fields);
    const Map whole = between_smoothers(context, A, {kernel, fields, curls_ ? fields : nullptr, kernel});
    if constexpr (std::is_same_v<Scalar, Wide>) {
      whole_ = whole;
    } else {
      whole_ = std::make_shared<RoundingMap<Scalar, Exec, Wide>>(whole);
    }
  }

  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override { (*whole_)(exec, b, x); }
  void assign_transposed(const Exec& exec, const Scalar* b, Scalar* x) const override { assign(exec, b, x); }

  std::string report() const override {
    const char* const rows = curls_ ? " faces" : " edges";
    return join("auxiliary spaces for ", imported_.graph.rows.total(), rows, ", of which ", fixed_rows_,
                " are fixed; the smoother is ", options_.degree, " steps of Chebyshev\n",
                is_complex<Scalar> ? "the cycles are real, for the sum of the matrix's two parts\n" : "",
                curls_ ? fields_of_curls_->report() : gradients_->report(), fields_->report());
  }

 private:
  void find_subspaces(Context<Exec>& context, const Matrix& A) {
    const auto bases = FieldBases<Exec>::of(context, options_, this->rows());
    options_ = {.degree = options_.degree};
    const auto fields = [&](const char* name, const Galerkin<Exec>& plan, const SubspaceBasis<Exec>& basis) {
      return NodalSpace<Scalar, Exec>(name, {context, plan, basis}, this->ranks());
    };
    const auto plan = [&](const NodeGraph<Exec>& matrix, const SubspaceBasis<Exec>& basis) {
      return Galerkin<Exec>::of(context, matrix, basis.graph);
    };
    if (bases.curl && bases.fields_on_faces) {
      curls_.emplace(context, plan(A.graph, *bases.curl), *bases.curl);
      require_fit(context, A, *curls_, "curl", "faces");
      fields_of_curls_ = fields("the curls", plan(curls_->graph(), bases.gradient), bases.fields_on_edges);
      fields_ = fields("the vector fields", plan(A.graph, *bases.fields_on_faces), *bases.fields_on_faces);
    } else {
      const Galerkin<Exec> of_both = plan(A.graph, bases.gradient);
      gradients_ = {"the gradients", {context, of_both, bases.gradient}, this->ranks()};
      require_fit(context, A, gradients_->subspace(), "gradient", "edges");
      fields_ = fields("the vector fields", of_both, bases.fields_on_edges);
    }
  }

  /// Their matrix is one of edge elements without a mass term, so it needs no gradients.
  Map correction_by_curls(Context<Exec>& context, const Matrix& A) {
    const Matrix B = curls_->project(context, A, epsilon<Scalar>);
    const Map fields = fields_of_curls_->correction(context, B, weight_of_fields);
    if (B.count_free(context) == 0) return nullptr;
    return curls_->through(context, A, factors_of_free_rows(context, B, 1), between_smoothers(context, B, {fields}));
  }

  /// Null `corrections` are left out.
  Map between_smoothers(Context<Exec>& context, const Matrix& A, std::vector<Map> corrections) const {
    const Map product = std::make_shared<FieldProduct<Wide, Exec>>(context.exec, A.graph, A.values);
    const Map smoother = std::make_shared<FieldSmoother<Wide, Exec>>(context, A, product, options_.degree);
    std::erase(corrections, nullptr);
    corrections.insert(corrections.begin(), smoother);
    corrections.push_back(smoother);
    return Compose<Wide, Exec>::in_turn(product, corrections);
  }

  AuxiliarySpaceOptions options_;
  Fingerprint pattern_;
  Import<Wide, Exec> imported_ = {};
  std::optional<NodalSpace<Scalar, Exec>> fields_, gradients_, fields_of_curls_;  // the last for faces, with `curls_`
  std::optional<Subspace<Wide, Exec>> curls_;
  MapPointer<Scalar, Exec> whole_;
  Index fixed_rows_ = 0;
};

}  // namespace

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map([[maybe_unused]] const LinearMap<Scalar, Exec>& A,
                                             [[maybe_unused]] const AuxiliarySpaceOptions& options) {
  if constexpr (is_compiled<real_t<Scalar>>) {
    return std::make_shared<AuxiliarySpaceMap<Scalar, Exec>>(A, options);
  } else {
    fail(auxiliary_name, "its cycles are real, so NONZERO_SCALARS needs the real scalar beside the complex one");
  }
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const AuxiliarySpaceOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
