// The inverses of the diagonal blocks. Entry (r, c) of the block that starts at row f is at c * rows + f + r, so
// that neighbouring threads read neighbouring values.
#include "graph/structure.hpp"
#include "preconditioners/kinds.hpp"

namespace nonzero::detail {
namespace {

/// The sizes in a column depend on the units of the rows, so an elimination that exchanges none is tried first.
enum class Pivots { on_diagonal, largest };

template <class Scalar>
struct DenseBlock {
  Scalar* first;
  Index pitch;
  int size;

  KOKKOS_FUNCTION Scalar& operator()(int r, int c) const { return first[c * pitch + r]; }

  KOKKOS_FUNCTION static void exchange(Scalar& a, Scalar& b) {
    const Scalar old = a;
    a = b;
    b = old;
  }

  /// The largest entry of row r in the columns from `begin`.
  KOKKOS_FUNCTION double largest_in_row(int r, int begin) const {
    double largest = 0;
    for (int c = begin; c < size; ++c) largest = larger(largest, magnitude((*this)(r, c)));
    return largest;
  }

  /// Of the rows from k, the one whose entry in column k is largest beside its later ones.
  KOKKOS_FUNCTION int best_row(int k) const {
    int best = k;
    double most = 0;
    for (int r = k; r < size; ++r) {
      const double entry = magnitude((*this)(r, k)), share = entry > 0 ? entry / largest_in_row(r, k) : 0;
      if (share > most) best = r;
      most = larger(most, share);
    }
    return best;
  }

  /// Gauss-Jordan elimination in place. False if there is no finite inverse, or if a pivot `on_diagonal` is unstable:
  /// it makes a later diagonal entry grow, which never happens in a definite block.
  KOKKOS_FUNCTION bool invert(Pivots pivots) const {
    constexpr real_t<Scalar> most_growth = 16;
    const DenseBlock& a = *this;
    unsigned char pivot_row[largest_jacobi_block];
    for (int k = 0; k < size; ++k) {
      const int best = pivots == Pivots::largest ? best_row(k) : k;
      if (a(best, k) == Scalar(0) || !is_finite(a(best, k))) return false;
      pivot_row[k] = static_cast<unsigned char>(best);
      for (int c = 0; c < size; ++c) exchange(a(k, c), a(best, c));
      const Scalar pivot = a(k, k);
      a(k, k) = 1;
      for (int c = 0; c < size; ++c) a(k, c) /= pivot;
      for (int r = 0; r < size; ++r) {
        if (r == k) continue;
        const Scalar factor = a(r, k);
        if (pivots == Pivots::on_diagonal && r > k && magnitude(factor * a(k, r)) > most_growth * magnitude(a(r, r)))
          return false;
        a(r, k) = 0;
        for (int c = 0; c < size; ++c) a(r, c) -= factor * a(k, c);
      }
    }
    bool finite = true;
    for (int k = size - 1; k >= 0; --k) {
      for (int r = 0; r < size; ++r) {
        finite = finite && is_finite(a(r, k));
        exchange(a(r, k), a(r, pivot_row[k]));
      }
    }
    return finite;
  }
};

template <class Scalar, class Exec>
class BlockJacobiMap final : public PreconditionerMap<Scalar, Exec> {
 public:
  BlockJacobiMap(const LinearMap<Scalar, Exec>& A, int size) : PreconditionerMap<Scalar, Exec>(A), size_(size) {}

  void update(const Exec& exec, const MapPointer<Scalar, Exec>& map) override {
    const auto A = map->entries(exec);
    if (size_ == 0) size_ = Structure<Exec>::block_size(exec, pattern_of(A->local));
    const Index n = this->rows(), size = size_, blocks = divide_up(n, size);
    const auto next = filled<Scalar, Exec>(exec, "Nonzero::BlockJacobi", n * size);
    const auto a = A->local.view();
    const Index bad = first_where(
        "Nonzero::BlockJacobi::invert", exec, blocks, NONZERO_LAMBDA(Index b) {
          const Index first = b * size;
          const DenseBlock<Scalar> block{&next(first), n, static_cast<int>(smaller(size, n - first))};
          const auto inverts = [&](Pivots pivots) {
            for (int r = 0; r < block.size; ++r) {
              for (int c = 0; c < block.size; ++c) block(r, c) = 0;
              a.visit_row(first + r, [&](Index j, const Scalar& value) {
                if (j >= first && j < first + block.size) block(r, static_cast<int>(j - first)) += value;
              });
            }
            return block.invert(pivots);
          };
          return !inverts(Pivots::on_diagonal) && !inverts(Pivots::largest);
        });
    together(map->ranks().get(), [&] {
      if (bad == blocks) return;
      fail("BlockJacobi", "the block from row ", A->first_row + bad * size, " to row ",
           A->first_row + smaller(n, (bad + 1) * size) - 1,
           " is singular or not finite; for constraints and pressures, use SaddlePoint");
    });
    inverses_ = next;
  }

  void assign(const Exec& exec, const Scalar* x, Scalar* y) const override {
    const Scalar* const inverses = inverses_.data();
    const Index n = this->rows();
    const int size = size_;
    for_each(
        "Nonzero::BlockJacobi", exec, n, NONZERO_LAMBDA(Index i) {
          const Index first = i - static_cast<int>(i) % size;
          Scalar sum = 0;
          for (Index c = 0; c < size && first + c < n; ++c) sum += inverses[c * n + i] * x[first + c];
          y[i] = sum;
        });
  }

  void assign_transposed(const Exec& exec, const Scalar* x, Scalar* y) const override {
    const Scalar* const inverses = inverses_.data();
    const Index n = this->rows();
    const int size = size_;
    for_each(
        "Nonzero::BlockJacobi::transposed", exec, n, NONZERO_LAMBDA(Index i) {
          const Index c = static_cast<int>(i) % size, first = i - c;
          Scalar sum = 0;
          for (Index r = first; r < smaller(first + size, n); ++r) sum += inverses[c * n + r] * x[r];
          y[i] = sum;
        });
  }

  std::string report() const override { return join("Jacobi with blocks of ", size_, " rows\n"); }

 private:
  int size_;
  Array<Scalar, Exec> inverses_;
};

}  // namespace

template <class Scalar, class Exec>
PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>& A, const BlockJacobiOptions& options) {
  return std::make_shared<BlockJacobiMap<Scalar, Exec>>(A, options.block_size);
}

#define NONZERO_INSTANTIATE(Scalar, Exec) \
  template PreconditionerPointer<Scalar, Exec> make_map(const LinearMap<Scalar, Exec>&, const BlockJacobiOptions&);
NONZERO_FOR_SCALARS_AND_SPACES

}  // namespace nonzero::detail
