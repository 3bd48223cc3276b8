#include <nonzero/preconditioners/preconditioner.hpp>

#include "core/instantiate.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec>
class Identity final : public Inverse<Scalar, Exec> {
 public:
  using Inverse<Scalar, Exec>::Inverse;

  void update(const Exec& /*exec*/, const Source<Scalar, Exec>& /*A*/) override {}
  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    copy_vector(exec, Strided<const Scalar>{x, this->rows()}, Strided<Scalar>{y, this->rows()});
  }
  bool is_identity() const override { return true; }
  std::string report() const override { return "none\n"; }
};

}  // namespace

template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, std::string_view name) {
  if (name == "none") return std::make_shared<Identity<Scalar, Exec>>(rows);
  if (name == "jacobi") return make_inverse<Scalar, Exec>(rows, JacobiOptions());
  if (name == "block-jacobi") return make_inverse<Scalar, Exec>(rows, BlockJacobiOptions());
  if (name == "chebyshev") return make_inverse<Scalar, Exec>(rows, ChebyshevOptions());
  if (name == "ilu") return make_inverse<Scalar, Exec>(rows, IluOptions());
  if (name == "gauss-seidel") return make_inverse<Scalar, Exec>(rows, GaussSeidelOptions());
  if (name == "amg") return make_inverse<Scalar, Exec>(rows, AmgOptions());
  fail("Preconditioner", "the name is '", name,
       "', but must be none, jacobi, block-jacobi, chebyshev, ilu, gauss-seidel or amg");
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template InversePointer<Scalar, Exec> make_inverse<Scalar, Exec>(Index, std::string_view);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
