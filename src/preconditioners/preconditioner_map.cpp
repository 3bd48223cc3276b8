// What all preconditioners share: choosing the kind, and checking a matrix on all ranks.
#include "core/set_up.hpp"
#include "graph/kokkos_kernels/kokkos_kernels.hpp"
#include "preconditioners/kinds.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec>
class Identity final : public PreconditionerMap<Scalar, Exec> {
 public:
  using PreconditionerMap<Scalar, Exec>::PreconditionerMap;

  void update(const Exec& /*exec*/, const MapPointer<Scalar, Exec>& /*A*/) override {}
  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    copy_vector(exec, Strided<const Scalar>{x, this->rows()}, Strided<Scalar>{y, this->rows()});
  }
  bool is_identity() const override { return true; }
  std::string report() const override { return "none\n"; }
};

template <class Scalar, class Exec>
class ApplicationsMap final : public PreconditionerMap<Scalar, Exec> {
 public:
  ApplicationsMap(const MapPointer<Scalar, Exec>& M, std::function<void()> refresh)
      : PreconditionerMap<Scalar, Exec>(*M), map_(M), refresh_(std::move(refresh)) {}

  void update(const Exec& /*exec*/, const MapPointer<Scalar, Exec>& /*A*/) override {
    if (refresh_) refresh_();
  }
  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override { (*map_)(exec, x, y); }
  std::string report() const override { return "the application's own operator\n"; }

 private:
  MapPointer<Scalar, Exec> map_;
  std::function<void()> refresh_;
};

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, std::string_view /*none*/) {
  return std::make_shared<Identity<Scalar, Exec>>(A);
}

template <class Map>
void require_shape(const char* function, const Map& A, Index rows) {
  if (!A) fail(function, "A is default-constructed");
  if (A->rows() != rows || A->cols() != rows)
    fail(function, "A is ", A->rows(), " x ", A->cols(), ", but must be ", rows, " x ", rows);
}

}  // namespace

PreconditionerChoice kind_named(std::string_view name) {
  if (name == "none") return name;
  if (name == "jacobi") return JacobiOptions();
  if (name == "block-jacobi") return BlockJacobiOptions();
  if (name == "chebyshev") return ChebyshevOptions();
  if (name == "ilu") return IluOptions();
  if (name == "gauss-seidel") return GaussSeidelOptions();
  if (name == "amg") return AmgOptions();
  if (name == "saddle-point") return SaddlePointOptions();
  fail("Preconditioner", "the name is '", name,
       "', but must be none, jacobi, block-jacobi, chebyshev, ilu, gauss-seidel, amg or saddle-point");
}

void require_available(const PreconditionerChoice& kind) {
  if (std::holds_alternative<GaussSeidelOptions>(kind)) require_kokkos_kernels("GaussSeidel");
}

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> PreconditionerMap<Scalar, Exec>::build(const Exec& exec, const Map& A,
                                                                           const PreconditionerChoice& kind) {
  PreconditionerPointer<Scalar, Exec> inverse;
  set_up_together("Preconditioner", A ? A->ranks().get() : nullptr, [&] {
    require_shape("Preconditioner", A, A ? A->rows() : 0);
    const auto* const name = std::get_if<std::string_view>(&kind);
    const PreconditionerChoice chosen = name != nullptr ? kind_named(*name) : kind;
    require_available(chosen);
    inverse = std::visit([&](const auto& options) { return make_map(*A, options); }, chosen);
  });
  inverse->update_values(exec, A);
  return inverse;
}

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> PreconditionerMap<Scalar, Exec>::of_application(const Map& M,
                                                                                    std::function<void()> refresh) {
  if (!M) fail("Preconditioner", "M is default-constructed");
  if (M->rows() != M->cols()) fail("Preconditioner", "M is ", M->rows(), " x ", M->cols(), ", but must be square");
  return std::make_shared<ApplicationsMap<Scalar, Exec>>(M, std::move(refresh));
}

template <class Scalar, class Exec>
void PreconditionerMap<Scalar, Exec>::update_values(const Exec& exec, const Map& A) {
  const Region region("Nonzero::Preconditioner::update_values");
  const Ranks* const ranks = (A && A->ranks() ? A->ranks() : this->ranks()).get();
  together(ranks, [&] { require_shape("Preconditioner::update_values", A, this->rows()); });
  set_up_together("Preconditioner", ranks, [&] { update(exec, A); });
  wait_for(exec);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) template class PreconditionerMap<Scalar, Exec>;
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
