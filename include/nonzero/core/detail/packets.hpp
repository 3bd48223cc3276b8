// What a product with several columns is written in. The columns of x are interleaved, so that one load fetches a
// packet of them, and each entry of the matrix is read once for all packets.
#pragma once

#include <nonzero/core/detail/finish.hpp>
#include <nonzero/core/detail/linear_map.hpp>
#include <nonzero/core/detail/scratch.hpp>

namespace nonzero::detail {

/// A GPU's thread loads up to 16 bytes at once.
template <class Scalar, class Exec>
inline constexpr int packet_width = (on_host<Exec> ? 32 : 16) / sizeof(Scalar);

/// The elements of neighbouring columns in one row.
template <class Scalar, int Width>
struct alignas(smaller<std::size_t>(16, Width * sizeof(Scalar))) Packet {
  Scalar of[Width] = {};

  KOKKOS_FORCEINLINE_FUNCTION void operator+=(const Packet& other) {
    for (int k = 0; k < Width; ++k) of[k] += other.of[k];
  }
  template <class Value>
  KOKKOS_FORCEINLINE_FUNCTION friend Packet operator*(const Value& a, Packet packet) {
    for (int k = 0; k < Width; ++k) packet.of[k] = widen<Scalar>(a) * packet.of[k];
    return packet;
  }
};

template <class Scalar, int Width>
struct Interleaved {
  const Packet<Scalar, Width>* data;
  Index pitch, packets;  // from row to row, in packets; and in a row

  KOKKOS_FORCEINLINE_FUNCTION Packet<Scalar, Width> operator()(Index i, Index p) const { return data[i * pitch + p]; }
};

/// For a CPU, between columns that are contiguous and rows that are: calls `body(i, k)` in tiles that stay in its
/// cache.
template <class Exec, class Body>
void for_each_in_tiles(const char* label, const Exec& exec, Index rows, Index count, const Body& body) {
  constexpr Index tile = 64;
  if constexpr (on_host<Exec>) {
    for_each(label, exec, divide_up(rows, tile), [&](Index t) {
      const Body own = body;  // a copy, which the stores cannot alias
      const Index end = smaller(rows, (t + 1) * tile);
      for (Index k = 0; k < count; ++k) {
        for (Index i = t * tile; i < end; ++i) own(i, k);
      }
    });
  }
}

template <int Width, class T>
bool is_interleaved(const Columns<T>& x) {
  return x.column_step == 1 && x.count % Width == 0 && x.row_step % Width == 0 &&
         reinterpret_cast<std::uintptr_t>(x.data) % alignof(Packet<std::remove_const_t<T>, Width>) == 0;
}

/// Row i is x's row `source(i)`, with zeros up to a whole packet. That is x itself where it can be, and else a copy in
/// the scratch of `plans`, which the lease holds.
template <class Scalar, int Width, class Exec, class X>
std::pair<Interleaved<Scalar, Width>, Lease<Packet<Scalar, Width>, Exec>> interleave(const Exec& exec, PlanCache& plans,
                                                                                     const Columns<const X>& x,
                                                                                     const Numbering& source = {}) {
  using Elements = Packet<Scalar, Width>;
  const Index packets = divide_up(x.count, Width);
  if (std::is_same_v<X, Scalar> && source.image == nullptr && is_interleaved<Width>(x))
    return {Interleaved<Scalar, Width>{reinterpret_cast<const Elements*>(x.data), x.row_step / Width, packets},
            Lease<Elements, Exec>()};
  auto room = lease_scratch<Elements>(exec, plans, x.rows * packets);
  Elements* const to = room.data;
  if (on_host<Exec> && source.image == nullptr && x.count % Width == 0) {
    for_each_in_tiles(
        "Nonzero::multiply::interleave", exec, x.rows, x.count,
        [x, flat = reinterpret_cast<Scalar*>(to)](Index i, Index k) { flat[i * x.count + k] = Scalar(x(i, k)); });
    return {Interleaved<Scalar, Width>{to, packets, packets}, std::move(room)};
  }
  for_each_element(
      "Nonzero::multiply::interleave", exec, x.rows, packets, NONZERO_LAMBDA(Index i, Index p) {
        Elements elements;
        const Index row = source(i);
        for (int k = 0; k < Width; ++k)
          elements.of[k] = p * Width + k < x.count ? Scalar(x(row, p * Width + k)) : Scalar(0);
        to[i * packets + p] = elements;
      });
  return {Interleaved<Scalar, Width>{to, packets, packets}, std::move(room)};
}

/// A finish with its vectors, as a kernel for several columns uses it. x may be absent if gamma is 0.
template <class Scalar, class Y = Scalar>
struct FinishedColumns {
  Columns<const Scalar> x;
  Finish<Scalar> f;
  Columns<Y> y;

  /// Finishes row i of column k, whose terms add up to `sum`.
  KOKKOS_FORCEINLINE_FUNCTION void store_element(Index i, Index k, const Scalar& sum) const {
    y(i, k) = Y(finished(f, sum, f.b.data, x.data, y.data, {i, f.b.place(i, k), x.place(i, k), y.place(i, k)}));
  }

  /// The same for the columns of packet p.
  template <int Width>
  KOKKOS_FORCEINLINE_FUNCTION void store(Index i, Index p, const Packet<Scalar, Width>& sums) const {
    for (int u = 0; u < Width; ++u) {
      if (p * Width + u >= y.count) return;
      store_element(i, p * Width + u, sums.of[u]);
    }
  }
};

/// Finishes row i with the row `source(i)` of `products`, whose rows are whole packets with no gaps.
template <int Width, class Exec, class Scalar>
void finish_from(const Exec& exec, const Scalar* products, const FinishedColumns<Scalar>& to,
                 const Numbering& source = {}) {
  const Index rows = to.y.rows, packets = divide_up(to.y.count, Width);
  if (on_host<Exec> && source.image == nullptr && to.f.only_scales() && to.f.beta == Scalar(0)) {
    const Columns<const Scalar> from{products, rows, to.y.count, packets * Width, 1};
    return for_each_in_tiles("Nonzero::finish", exec, rows, to.y.count,
                             [from, y = to.y, alpha = to.f.alpha](Index i, Index k) { y(i, k) = alpha * from(i, k); });
  }
  const Interleaved<Scalar, Width> sums{reinterpret_cast<const Packet<Scalar, Width>*>(products), packets, packets};
  for_each_element(
      "Nonzero::finish", exec, rows, packets, NONZERO_LAMBDA(Index i, Index p) { to.store(i, p, sums(source(i), p)); });
}

}  // namespace nonzero::detail
