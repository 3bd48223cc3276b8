// Jacobi and Chebyshev, the polynomials in D^-1 A. They are the same on any number of ranks.
#include "core/instantiate.hpp"
#include "preconditioners/smoother.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec>
class JacobiInverse final : public Inverse<Scalar, Exec> {
 public:
  using Inverse<Scalar, Exec>::Inverse;

  void update(const Exec& exec, const Source<Scalar, Exec>& A) override {
    Array<Scalar, Exec> next;
    together(A.whole.ranks.get(),
             [&] { next = Smoother<Scalar, Exec>::invert_diagonal(exec, "Jacobi", A.local, A.first_row); });
    inverse_ = next;
  }
  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    multiply_elements(exec, this->rows(), inverse_.data(), x, y);
  }
  const Scalar* diagonal() const override { return inverse_.data(); }
  std::string report() const override { return "Jacobi\n"; }

 private:
  Array<Scalar, Exec> inverse_;
};

template <class Scalar, class Exec>
class ChebyshevInverse final : public Inverse<Scalar, Exec> {
 public:
  ChebyshevInverse(Index rows, const ChebyshevOptions& options)
      : Inverse<Scalar, Exec>(rows),
        options_(options),
        scratch_(allocate<Scalar, Exec>("Nonzero::Chebyshev", 2 * rows)) {
    require_positive("Chebyshev", "degree", options.degree);
    if (!(options.eigenvalue_ratio > 1) || !is_finite(options.eigenvalue_ratio))
      fail("Chebyshev", "eigenvalue_ratio is ", options.eigenvalue_ratio, ", but must be finite and above 1");
    if (!(options.largest_eigenvalue >= 0) || !is_finite(options.largest_eigenvalue))
      fail("Chebyshev", "largest_eigenvalue is ", options.largest_eigenvalue, ", but must be finite and at least 0");
  }

  void update(const Exec& exec, const Source<Scalar, Exec>& A) override {
    const Ranks* const ranks = A.whole.ranks.get();
    Smoother<Scalar, Exec> next;
    together(ranks, [&] { next.inverse_diagonal = next.invert_diagonal(exec, "Chebyshev", A.local, A.first_row); });
    const double bound =
        options_.largest_eigenvalue > 0
            ? options_.largest_eigenvalue
            : eigenvalue_margin * next.estimate_largest_eigenvalue(exec, *A.whole.map, ranks, A.first_row);
    if (!is_finite(bound)) fail("Chebyshev", "A has an entry that is not finite");
    next.steps = chebyshev_steps(options_.degree, bound, options_.eigenvalue_ratio);
    smoother_ = next;
    bound_ = bound;
    A_ = A.whole.map;
  }
  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    smoother_.smooth(exec, *A_, x, y, true, scratch_.data(), scratch_.data() + this->rows());
  }
  std::string report() const override {
    return join("Chebyshev of degree ", options_.degree, ", for eigenvalues up to ", bound_, "\n");
  }

 private:
  ChebyshevOptions options_;
  Array<Scalar, Exec> scratch_;
  Smoother<Scalar, Exec> smoother_;
  double bound_ = 0;
  std::shared_ptr<const LinearMap<Scalar, Exec>> A_;
};

}  // namespace

template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, const JacobiOptions& /*options*/) {
  return std::make_shared<JacobiInverse<Scalar, Exec>>(rows);
}

template <class Scalar, class Exec>
InversePointer<Scalar, Exec> make_inverse(Index rows, const ChebyshevOptions& options) {
  return std::make_shared<ChebyshevInverse<Scalar, Exec>>(rows, options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec)                                                        \
  template InversePointer<Scalar, Exec> make_inverse<Scalar, Exec>(Index, const JacobiOptions&); \
  template InversePointer<Scalar, Exec> make_inverse<Scalar, Exec>(Index, const ChebyshevOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
