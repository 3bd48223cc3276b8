// The way of the caller's vectors into the hierarchy's precision, numbering and units, and back.
#pragma once

#include "core/column_ranges.hpp"
#include "layouts/cpu/kernels.hpp"
#include "preconditioners/amg/hierarchy.hpp"

namespace nonzero::detail {

/// What a row is multiplied with on its way.
struct RowFactors {
  const double* scaling;  // both may be null
  const float* to_unit_diagonal;

  KOKKOS_FORCEINLINE_FUNCTION double operator()(Index i) const {
    return (scaling != nullptr ? scaling[i] : 1) * (to_unit_diagonal != nullptr ? to_unit_diagonal[i] : 1.0);
  }
};

/// The powers of 2 that bring each column into the range of a `float`, whatever its size, and back.
struct ColumnFactors {
  /// The largest element becomes about 2^20. That leaves 44 decades below it, and room above for the solution.
  static constexpr int top = 20, bias = 1023, least = 64, most = 2046;

  const int* exponents;  // of the columns' largest elements, with the bias; or null

  KOKKOS_FORCEINLINE_FUNCTION double inwards(Index k) const { return exponents == nullptr ? 1 : power(-excess(k)); }
  KOKKOS_FORCEINLINE_FUNCTION double outwards(Index k) const { return exponents == nullptr ? 1 : power(excess(k)); }

  KOKKOS_FORCEINLINE_FUNCTION int excess(Index k) const {
    return smaller(larger(exponents[k], +least), +most) - bias - top;
  }
  KOKKOS_FORCEINLINE_FUNCTION static double power(int exponent) {
    const std::uint64_t bits = std::uint64_t(exponent + bias) << 52;
    double value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
  }
};

/// What the maps of one Amg share.
template <class Wide, class Exec>
struct CycleState {
  std::unique_ptr<Hierarchy<Wide, Exec>> hierarchy;
  ScratchVector<char, Exec> vectors;
  ScratchVector<int, Exec> exponents;
};

/// The functions with kernels are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
class CycleMap final : public AssigningMap<Scalar, Exec> {
  using Wide = wide_t<Scalar>;

 public:
  /// A `native` one takes its vectors in the hierarchy's numbering. Without a `rough` one it is that itself, and runs
  /// on floats if the hierarchy is narrow.
  CycleMap(const LinearMap<Scalar, Exec>& A, const CycleState<Wide, Exec>& state, bool native, const CycleMap* rough)
      : AssigningMap<Scalar, Exec>(A.rows(), A.ranks()),
        hierarchy_(state.hierarchy),
        vectors_(state.vectors),
        exponents_(state.exponents),
        native_(native),
        rough_(rough) {}

  const LinearMap<Scalar, Exec>& roughly() const override { return rough_ != nullptr ? *rough_ : *this; }

  void assign(const Exec& exec, const Scalar* b, Scalar* x) const override {
    cycle(exec, Op::none, side_by_side(b, this->rows(), 1), side_by_side(x, this->rows(), 1));
  }
  void assign_transposed(const Exec& exec, const Scalar* b, Scalar* x) const override {
    cycle(exec, Op::transpose, side_by_side(b, this->rows(), 1), side_by_side(x, this->rows(), 1));
  }

  /// Some `copies` of the first level's vectors, followed by the room of the cycle.
  template <class Vector>
  auto lease_vectors(const Exec& exec, const Cycle<Vector, Exec>& cycle, int copies, int width) const {
    return vectors_.lease(exec, (copies * aligned_length(this->rows()) + cycle.room_needed()) * width * sizeof(Vector));
  }

  /// Allocates what `assign` needs, also that of the rough one.
  void prepare(const Exec& exec) const {
    lease_vectors(exec, hierarchy_->wide_cycle(), needs_copies() ? 2 : 0, 1);
    exponents_.lease(exec, hierarchy_->is_narrow() ? most_at_once : 0);
  }

  /// Runs it on copies, which have `width` columns. Those beyond b's are 0.
  template <class Vector>
  void on_copies(const Exec& exec, Op op, const Cycle<Vector, Exec>& cycle, const Columns<const Scalar>& b,
                 const Columns<Scalar>& x, int width, const ColumnFactors& of_columns) const {
    const Index n = this->rows();
    const auto count = static_cast<int>(x.count);
    const auto copies = lease_vectors(exec, cycle, 2, width);
    Vector *const from = reinterpret_cast<Vector*>(copies.data), *const to = from + aligned_length(n) * width;
    const Numbering callers_row = numbering_to_undo(), own_row = callers_row.inverse();
    const RowFactors left = factors_of_b(op), right = factors_of_b(op == Op::none ? Op::transpose : Op::none);
    for_each(
        "Nonzero::Amg::enter", exec, n * width, NONZERO_LAMBDA(Index at) {
          const Index i = quotient(at, width), k = at - i * width;
          from[at] = k < count ? Vector(Wide(b(callers_row(i), k)) * left(i) * of_columns.inwards(k)) : Vector(0);
        });
    cycle.run(exec, op, from, to, width, to + aligned_length(n) * width);
    for_each(
        "Nonzero::Amg::leave", exec, n * count, NONZERO_LAMBDA(Index at) {
          const Index row = quotient(at, count), i = own_row(row), k = at - row * count;
          x(row, k) = Scalar(Wide(to[i * width + k]) * right(i) * of_columns.outwards(k));
        });
  }

  /// The same for the usual case of a narrow cycle, in loops that a CPU can vectorize.
  template <class Vector>
  void on_plain_copies(const Exec& exec, Op op, const Cycle<Vector, Exec>& cycle, const Scalar* b, Scalar* x,
                       const ColumnFactors& of_column) const {
    const Index n = this->rows();
    const auto copies = lease_vectors(exec, cycle, 2, 1);
    Vector *const from = reinterpret_cast<Vector*>(copies.data), *const to = from + aligned_length(n);
    const float* const scales = hierarchy_->unit_scales();
    for_each_in_lanes(
        "Nonzero::Amg::enter", exec, n, 0, NONZERO_LAMBDA(Index i, Lanes<Exec>) {
          from[i] = static_cast<Vector>(b[i] * double(scales[i]) * of_column.inwards(0));
        });
    cycle.run(exec, op, from, to, 1, to + aligned_length(n));
    for_each_in_lanes(
        "Nonzero::Amg::leave", exec, n, 0,
        NONZERO_LAMBDA(Index i, Lanes<Exec>) { x[i] = Scalar(to[i] * double(scales[i]) * of_column.outwards(0)); });
  }

  /// Of the largest element of each column as it enters, on all ranks. One process does not wait for them.
  void find_exponents(const Exec& exec, Op op, const Columns<const Scalar>& b, int* exponents) const {
    constexpr Index run = on_host<Exec> ? 4096 : 256;
    const Index n = b.rows, count = b.count;
    const Numbering callers_row = numbering_to_undo();
    const RowFactors left = factors_of_b(op);
    fill(exec, exponents, count, 0);
    for_each_in_lanes(
        "Nonzero::Amg::exponents", exec, divide_up(n, run) * count, lane_bits(exec, 1, run),
        NONZERO_LAMBDA(Index task, Lanes<Exec> lanes) {
          const Index first = quotient(task, count) * run, k = task - quotient(task, count) * count;
          std::uint64_t bits = 0;  // those of sizes have the order of the sizes
          for (Index i = first + lanes.own(); i < smaller(first + run, n); i += lanes.count())
            bits = larger(bits, Bits<double>::of(magnitude(Wide(b(callers_row(i), k)) * left(i))));
          const int most = lanes.largest(static_cast<int>(bits >> 52));
          if (lanes.own() == 0) Kokkos::atomic_fetch_max(exponents + k, most);
        });
    if (hierarchy_->spans_ranks()) take_largest_of_ranks(exec, exponents, static_cast<int>(count));
  }

 private:
  static constexpr Index most_at_once = 16;  // more gain nothing, and take memory on each level

  bool apply_at_once(const Exec& exec, Op op, const FinishedColumns<Scalar>& to) const override {
    const Finish<Scalar>& f = to.f;
    if (op != Op::none || !f.only_scales() || f.alpha != Scalar(1) || f.beta != Scalar(0)) return false;
    // A CPU's vector lanes hold the rows of a narrow level, which leaves none for columns.
    const bool by_lanes = on_host<Exec> && hierarchy_->is_narrow() && instruction_set_in_use() != InstructionSet::none;
    const Index at_once = by_lanes ? 1 : most_at_once;
    for (Index k = 0; k < to.y.count; k += at_once) {
      const Index count = smaller(at_once, to.y.count - k);
      cycle(exec, op, columns_from(to.x, k, count), columns_from(to.y, k, count));
    }
    return true;
  }

  void cycle(const Exec& exec, Op op, const Columns<const Scalar>& b, const Columns<Scalar>& x) const {
    if (!hierarchy_->is_whole()) fail("Amg", "its last update_values failed halfway; build a new Amg");
    const auto count = static_cast<int>(x.count);
    const Cycle<Wide, Exec>& wide = hierarchy_->wide_cycle();
    if constexpr (!is_complex<Scalar>) {
      if (hierarchy_->is_narrow()) {
        // Floats need the ranks, which an Amg that was built on one rank's block does not have.
        if (rough_ != nullptr || (hierarchy_->spans_ranks() && !this->ranks()))
          return on_unit_diagonal(exec, op, wide, b, x, {nullptr});
        const auto exponents = exponents_.lease(exec, most_at_once);
        find_exponents(exec, op, b, exponents.data);
        return on_unit_diagonal(exec, op, hierarchy_->narrow_cycle(), b, x, {exponents.data});
      }
    }
    if constexpr (std::is_same_v<Scalar, Wide>) {
      if (!needs_copies() && is_side_by_side(b) && is_side_by_side(x)) {
        const auto room = lease_vectors(exec, wide, 0, count);
        return wide.run(exec, op, b.data, x.data, count, reinterpret_cast<Wide*>(room.data));
      }
    }
    on_copies(exec, op, wide, b, x, count, {nullptr});
  }

  /// Slices take several columns in whole packets.
  template <class Vector>
  void on_unit_diagonal(const Exec& exec, Op op, const Cycle<Vector, Exec>& cycle, const Columns<const Scalar>& b,
                        const Columns<Scalar>& x, const ColumnFactors& of_columns) const {
    constexpr int packet = 16 / sizeof(Vector);
    if (x.count == 1 && b.row_step == 1 && x.row_step == 1 && !is_moved_or_scaled())
      return on_plain_copies(exec, op, cycle, b.data, x.data, of_columns);
    on_copies(exec, op, cycle, b, x, static_cast<int>(x.count == 1 ? 1 : divide_up(x.count, packet) * packet),
              of_columns);
  }

  void take_largest_of_ranks(const Exec& exec, int* exponents, int count) const {
    std::array<int, most_at_once> own{};
    std::array<double, most_at_once> all{};
    const Kokkos::View<int*, Kokkos::HostSpace> on_the_host(own.data(), count);
    copy_view(exec, on_the_host, Array<int, Exec>(exponents, count));
    wait_for(exec);
    std::copy(own.begin(), own.end(), all.begin());
    this->ranks()->largest(all.data(), count);
    std::copy(all.begin(), all.end(), own.begin());
    copy_view(exec, Array<int, Exec>(exponents, count), on_the_host);
    wait_for(exec);
  }

  /// Those of x are b's in the transposed cycle.
  RowFactors factors_of_b(Op op) const {
    const Scaling& scaling = hierarchy_->scaling();
    return {(op == Op::none ? scaling.left : scaling.right).data(), hierarchy_->unit_scales()};
  }
  Numbering numbering_to_undo() const { return native_ ? Numbering() : hierarchy_->callers_row(); }
  bool is_moved_or_scaled() const { return hierarchy_->is_scaled() || numbering_to_undo().image != nullptr; }
  bool needs_copies() const { return !std::is_same_v<Scalar, Wide> || is_moved_or_scaled() || hierarchy_->is_narrow(); }

  const std::unique_ptr<Hierarchy<Wide, Exec>>& hierarchy_;
  const ScratchVector<char, Exec>& vectors_;
  const ScratchVector<int, Exec>& exponents_;
  bool native_;
  const CycleMap* rough_;
};

}  // namespace nonzero::detail
