// The one interface through which layouts, preconditioners and solvers apply each other.
#pragma once

#include <memory>
#include <nonzero/core/detail/columns.hpp>
#include <nonzero/core/detail/numbering.hpp>
#include <nonzero/core/detail/ranks.hpp>
#include <nonzero/core/op.hpp>

namespace nonzero::detail {

/// What becomes of a product before it is stored:
///
///   y = alpha d .* (op(A) x - b) + beta y + gamma x
///
/// So a residual or a smoothing step is one kernel. beta == 0 never reads y. finish.hpp has the arithmetic.
template <class Scalar>
struct Finish {
  Scalar alpha = 1, beta = 0;
  Columns<const Scalar> b = {};  // or none
  const Scalar* d = nullptr;     // one for each row, or none
  real_t<Scalar> gamma = 0;
  /// If given, it gets partial sums of the real part of x . y. Those of each column are `most_partial_sums` apart.
  double* dots = nullptr;

  bool only_scales() const { return b.data == nullptr && d == nullptr && gamma == 0; }
};

/// For a map that has only the plain product.
inline void require_untransposed(Op op) {
  if (op != Op::none) fail("multiply", "this operator has no transposed product");
}

/// On a GPU, a group of lanes may give a partial sum of its own. The ghosts of a product may add as many again.
template <class Exec>
Index most_partial_sums(const Exec& exec, Index rows) {
  return 2 * (on_host<Exec> ? DeviceTraits<Exec>::threads(exec) : divide_up(rows, gpu_lanes));
}

template <class Scalar, class Exec>
struct SplitMatrix;
template <class Scalar, class Exec>
class Constraints;

/// Each is positive if a matrix has a nonzero value on that side of its diagonal.
struct Sides {
  double below = 0, above = 0;
};

/// `Scalar` is that of the vectors; a map may hold narrower values. column_map.hpp has the usual base class.
template <class Scalar, class Exec>
class LinearMap {
 public:
  LinearMap(Index rows, Index cols, std::shared_ptr<const Ranks> ranks = nullptr)
      : rows_(rows), cols_(cols), ranks_(std::move(ranks)) {}
  LinearMap(const LinearMap&) = delete;
  LinearMap& operator=(const LinearMap&) = delete;
  virtual ~LinearMap() = default;

  /// The lengths of y and x on this rank.
  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  /// Null in a single process.
  const std::shared_ptr<const Ranks>& ranks() const { return ranks_; }

  /// Enqueues the product and its finish. Returns how many partial sums each column has, if `dots` asks for them.
  /// A map heeds every argument, or throws before it writes y.
  virtual Index apply(const Exec& exec, Op op, Columns<const Scalar> x, const Finish<Scalar>& finish,
                      Columns<Scalar> y) const = 0;

  /// The same for one vector with no gaps.
  Index operator()(const Exec& exec, const Scalar* x, Scalar* y, const Finish<Scalar>& finish = {}) const {
    return apply(exec, Op::none, {x, cols_}, finish, {y, rows_});
  }

  /// The same map in the numbering in which it is fastest, and the way from that numbering to the caller's. Both are
  /// valid until it gets new values.
  virtual const LinearMap& native() const { return *this; }
  virtual Numbering numbering() const { return {}; }

  /// Its entries as they are now, with the ghosts; or null if it has none. Collective.
  virtual std::shared_ptr<const SplitMatrix<Scalar, Exec>> entries(const Exec& /*exec*/) const { return nullptr; }

  /// The Hermitian and definite form of a preconditioner that has another, for the methods that need it.
  virtual const LinearMap& definite() const { return *this; }

  /// A faster form of a preconditioner, which is linear only to the precision of `float`. Nonzero's methods bear that;
  /// others need not. It takes no transpose.
  virtual const LinearMap& roughly() const { return *this; }

  /// The entries of a map that is diagonal, which a solver then applies within its own kernels.
  virtual const Scalar* diagonal() const { return nullptr; }
  virtual bool is_identity() const { return false; }

  /// Writes the diagonal entries of a square matrix, or returns nothing if it hides them. It waits for `exec`. Under
  /// ties it is collective, and gives only the scale of a master's entry.
  virtual std::optional<Sides> find_diagonal(const Exec& /*exec*/, Scalar* /*diagonal*/) const { return std::nullopt; }

  /// Null unless it is a constrained operator.
  virtual const Constraints<Scalar, Exec>* constraints() const { return nullptr; }

 private:
  Index rows_, cols_;
  std::shared_ptr<const Ranks> ranks_;
};

template <class Scalar, class Exec>
using MapPointer = std::shared_ptr<const LinearMap<Scalar, Exec>>;

}  // namespace nonzero::detail
