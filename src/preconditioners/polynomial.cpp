// Jacobi and Chebyshev, the polynomials in D^-1 A. They are the same on any number of ranks.
#include <nonzero/core/detail/constraints.hpp>
#include <nonzero/core/vectors.hpp>

#include "preconditioners/kinds.hpp"
#include "preconditioners/smoother.hpp"
#include "preconditioners/spectrum.hpp"
#include "sparse/diagonal.hpp"

namespace nonzero::detail {
namespace {

template <class Scalar, class Exec>
class JacobiMap final : public PreconditionerMap<Scalar, Exec> {
 public:
  using PreconditionerMap<Scalar, Exec>::PreconditionerMap;

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    const auto A = map->entries(exec);
    Array<Scalar, Exec> next;
    together(map->ranks().get(), [&] { next = invert_diagonal(exec, "Jacobi", *A); });
    inverse_ = next;
  }
  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    multiply_elements(exec, this->rows(), inverse_.data(), x, y);
  }
  void assign_transposed(const Exec& exec, const Scalar* x, Scalar* y) const override { assign(exec, x, y); }
  const Scalar* diagonal() const override { return inverse_.data(); }
  std::string report() const override { return "Jacobi\n"; }

 private:
  Array<Scalar, Exec> inverse_;
};

/// The transpose of what `A` points to, with the whole finish, which a transposed product across ranks does not take.
template <class Scalar, class Exec>
class TransposeMap final : public AssigningMap<Scalar, Exec> {
 public:
  TransposeMap(Index rows, const MapPointer<Scalar, Exec>& A) : AssigningMap<Scalar, Exec>(rows), A_(A) {}

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    A_->apply(exec, Op::transpose, {x, this->rows()}, {}, {y, this->rows()});
  }

 private:
  const MapPointer<Scalar, Exec>& A_;
};

template <class Scalar, class Exec>
class ChebyshevMap final : public PreconditionerMap<Scalar, Exec> {
 public:
  ChebyshevMap(const LinearMap<Scalar, Exec>& A, const ChebyshevOptions& options)
      : PreconditionerMap<Scalar, Exec>(A),
        options_(options),
        scratch_(allocate<Scalar, Exec>("Nonzero::Chebyshev", A.rows())),
        transpose_(A.rows(), A_) {}

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    const auto A = map->entries(exec);
    const Ranks* const ranks = map->ranks().get();
    Smoother<Scalar, Exec> next;
    Array<Scalar, Exec> work;
    together(ranks, [&] {
      next.inverse_diagonal = invert_diagonal(exec, "Chebyshev", *A);
      work = allocate<Scalar, Exec>("Nonzero::lanczos", options_.largest_eigenvalue > 0 ? 0 : 3 * this->rows());
    });
    const double bound =
        options_.largest_eigenvalue > 0
            ? options_.largest_eigenvalue
            : estimate_largest_eigenvalue(exec, ranks, *map, next.inverse_diagonal.data(), A->first_row, work.data())
                  .bound;
    if (!is_finite(bound)) fail("Chebyshev", "A has an entry that is not finite");
    next.steps = chebyshev_steps(options_.degree, bound, options_.eigenvalue_ratio);
    A_ = map;
    // Iterates that stay 0 on the fixed dofs can take the product of K itself, which does each step in one kernel.
    if (const auto* const constraints = map->constraints(); constraints != nullptr && !constraints->has_ties()) {
      constraints->clear(exec, {next.inverse_diagonal.data(), this->rows()});
      A_ = {map, &constraints->unconstrained()};
    }
    smoother_ = next;
    bound_ = bound;
  }
  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override { smooth(exec, *A_, x, y); }
  void assign_transposed(const Exec& exec, const Scalar* x, Scalar* y) const override {
    smooth(exec, transpose_, x, y);
  }
  std::string report() const override {
    return join("Chebyshev of degree ", options_.degree, ", for eigenvalues up to ", bound_, "\n");
  }
  bool keeps_matrix() const override { return true; }

 private:
  void smooth(const Exec& exec, const LinearMap<Scalar, Exec>& A, const Scalar* x, Scalar* y) const {
    Scalar* other = scratch_.data();
    if (options_.degree % 2 == 0) std::swap(y, other);  // so that the last product writes to the caller's
    smoother_.smooth(exec, A, x, y, other, true);
  }

  ChebyshevOptions options_;
  Array<Scalar, Exec> scratch_;
  Smoother<Scalar, Exec> smoother_;
  double bound_ = 0;
  MapPointer<Scalar, Exec> A_;
  TransposeMap<Scalar, Exec> transpose_;
};

}  // namespace

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const JacobiOptions& /*options*/) {
  return std::make_shared<JacobiMap<Scalar, Exec>>(A);
}

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const ChebyshevOptions& options) {
  return std::make_shared<ChebyshevMap<Scalar, Exec>>(A, options);
}

#define NONZERO_INSTANTIATE(Scalar, Exec)                                                                      \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const JacobiOptions&); \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const ChebyshevOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
