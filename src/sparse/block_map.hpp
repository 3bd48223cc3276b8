// The LinearMap of a matrix of blocks whose values are in single precision. It needs no analysis, and gives the same
// bits every time.
#pragma once

#include <nonzero/core/detail/column_map.hpp>

#include "core/half.hpp"
#include "sparse/node_graph.hpp"

namespace nonzero::detail {

/// `Wide` is the scalar of the vectors, which may be `float` too. It makes one pass over the matrix
/// if x, y and b each have their columns side by side. A transposed product is slower, does not repeat bit for bit, and
/// takes no bulk.
template <class Wide, class Exec>
class BlockMap final : public ColumnMap<Wide, Exec> {
 public:
  using Narrow = narrow_t<Wide>;

  /// The graph is connected. The values are not initialized.
  BlockMap(Context<Exec>& context, const NodeGraph<Exec>& graph, int height, int width)
      : BlockMap(context, graph, height, width,
                 context.template take<Narrow>(graph.edges() * height * width, Life::kept)) {}

  /// It shares the `values`. With a `bulk`, which needs no ghosts, it is the sum of both.
  BlockMap(Context<Exec>& context, const NodeGraph<Exec>& graph, int height, int width, Buffer<Narrow> values,
           MapPointer<Wide, Exec> bulk = nullptr);

  const Buffer<Narrow>& values() const { return values_; }
  const NodeGraph<Exec>& graph() const { return graph_; }
  Blocks<Narrow> blocks() const { return {graph_.view(), height_, width_, values_.data()}; }
  Index size() const { return values_.size(); }

  /// y += op(A) x for a transpose, without the bulk.
  void add_transposed(const Exec& exec, Op op, const Wide* x, Wide* y) const;

 private:
  bool apply_at_once(const Exec& exec, Op op, const FinishedColumns<Wide>& to) const override;
  Index apply_column(const Exec& exec, Op op, const Column<Wide>& column, double* dots) const override;

  NodeGraph<Exec> graph_;
  int height_, width_;
  Buffer<Narrow> values_;
  MapPointer<Wide, Exec> bulk_;
  /// The nodes that are multiplied once the messages have come: those that need a ghost, or beside a bulk, all with
  /// edges.
  Buffer<int> border_;
  ScratchVector<Wide, Exec> ghosts_, transposed_;
};

/// A value that would be subnormal becomes 0, because a CPU is slow with those.
template <class Wide>
KOKKOS_FORCEINLINE_FUNCTION narrow_t<Wide> narrowed(const Wide& value) {
  return magnitude(value) < 0x1p-126 ? narrow_t<Wide>(0) : narrow_t<Wide>(value);
}

struct RoundedHalf {
  Half half;
  float value;  // the same number
};

/// The nearest Half, for a size below 2^15. The sum with a large power of 2 rounds it, and counts its last places.
KOKKOS_FORCEINLINE_FUNCTION RoundedHalf rounded_to_half(float value) {
  constexpr std::uint32_t least_exponent = (least_normal_half << half_to_float_shift) + half_to_float_bias;
  const std::uint32_t bits = Bits<float>::of(value), sign = bits & Bits<float>::sign;
  const std::uint32_t exponent = larger(bits & Bits<float>::infinity, least_exponent);
  const std::uint32_t power_bits = (exponent + (half_to_float_shift << 23)) | sign;
  float power = 0;
  memcpy(&power, &power_bits, sizeof power);
  const float sum = as_computed(value + power);
  const std::uint32_t size = ((exponent - least_exponent) >> half_to_float_shift) + (Bits<float>::of(sum) - power_bits);
  return {static_cast<Half>(size | sign >> 16), sum - power};
}

}  // namespace nonzero::detail
