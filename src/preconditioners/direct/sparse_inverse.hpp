// The inverse of a matrix that the algebra has made, by sparse factors. It carries values and vectors between the
// device and the host.
#pragma once

#include <complex>
#include <nonzero/core/detail/scratch.hpp>

#include "preconditioners/direct/factors.hpp"
#include "sparse/node_graph.hpp"

namespace nonzero::detail {

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Wide, class Exec>
class SparseInverse {
  using Host = std::conditional_t<is_complex<Wide>, std::complex<double>, double>;

 public:
  /// Null `ranks` are a single process.
  explicit SparseInverse(std::shared_ptr<const Ranks> ranks) : ranks_(std::move(ranks)) {}

  /// A has the same graph each time. It is refused on all ranks or on none, and then the old values stay.
  void set_values(Context<Exec>& context, const NodeMatrix<Wide, Exec>& A, const Singularity& singularity = {}) {
    const Blocks<const Wide> blocks = A.blocks();
    if (!factors_) {
      const NodeNumbers numbers = A.graph.columns.numbers();
      const auto global_column = NONZERO_LAMBDA(const ScalarRow<const Wide>& row, int k, int c) {
        return static_cast<int>(numbers.global(row.nodes[k]) * row.width + c);
      };
      const std::vector<int> offsets = context.download(blocks.g.offsets, Index(blocks.g.rows) + 1);
      std::vector<int> lengths;
      for (int i = 0; i < blocks.g.rows; ++i)
        lengths.insert(lengths.end(), A.block, (offsets[i + 1] - offsets[i]) * A.block);
      std::vector<int> columns = by_global_columns<int, int>(context, A, global_column);
      context.ranks_in_step();
      factors_.emplace(ranks_, std::move(lengths), std::move(columns), on_host<Exec> ? Home::host : Home::gpu);
    }
    const auto value = NONZERO_LAMBDA(const ScalarRow<const Wide>& row, int k, int c) {
      return row.values[Index(k) * row.width + c];
    };
    std::vector<Host> values = by_global_columns<Wide, Host>(context, A, value);
    context.ranks_in_step();
    factors_->set_values(std::move(values), singularity);
  }

  /// Calls `store(row, column, value)` on the device with each element of op(A)^-1 b. It has read all of b before.
  template <class Scalar, class Store>
  void solve(const Exec& exec, Op op, const Columns<const Scalar>& b, const Store& store) const {
    const std::lock_guard lock(turn_);
    const auto count = static_cast<int>(b.count);
    const bool conjugates = op == Op::conjugate_transpose;
    const auto room = packed_.lease(exec, b.rows * count);
    const Columns<Wide> packed = side_by_side(room.data, b.rows, count);
    for_each_element(
        "Nonzero::Direct::pack", exec, b.rows, count,
        NONZERO_LAMBDA(Index i, int k) { packed(i, k) = Wide(conjugates ? conjugate(b(i, k)) : b(i, k)); });
    const std::vector<Host> x = factors_->solve(to_host<Host>(exec, room.data, b.rows * count), count, op != Op::none);
    copy_bytes<Exec, Kokkos::HostSpace>(exec, room.data, x.data(), x.size() * sizeof(Host));
    for_each_element(
        "Nonzero::Direct::unpack", exec, b.rows, count,
        NONZERO_LAMBDA(Index i, int k) { store(i, k, Scalar(conjugates ? conjugate(packed(i, k)) : packed(i, k))); });
  }

  /// Once it has values.
  const Factors<Host>& factors() const { return *factors_; }

  /// `element(row, block, column in it)` for each entry. A row has its own nodes first, so the ghosts of earlier ranks
  /// move before them.
  template <class T, class OnHost, class Element>
  static std::vector<OnHost> by_global_columns(Context<Exec>& context, const NodeMatrix<Wide, Exec>& A,
                                               const Element& element) {
    const Blocks<const Wide> blocks = A.blocks();
    const NodeNumbers numbers = A.graph.columns.numbers();
    const auto list = context.template take<T>(A.graph.edges() * A.block * A.block);
    T* const to = list.data();
    for_each_row(
        "Nonzero::Direct::export", context.exec, A.graph, A.block, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
          const ScalarRow<const Wide> row(blocks, i);
          const Index own = bisect(0, row.degree, [&](Index k) { return row.nodes[k] >= numbers.owned; });
          const Index later =
              bisect(own, row.degree, [&](Index k) { return numbers.global(row.nodes[k]) >= numbers.first; });
          for (int k = lanes.own(); k < row.degree; k += lanes.count()) {
            const Index place = k < own ? k + later - own : k < later ? k - own : k;
            for (int c = 0; c < row.width; ++c)
              to[row.values - blocks.values + place * row.width + c] = element(row, k, c);
          }
        });
    return to_host<OnHost>(context.exec, to, list.size());
  }

 private:
  /// Kokkos' complex numbers have the bytes of the standard ones, but another alignment. Waits for `exec`.
  template <class To, class From>
  static void copy_bytes(const Exec& exec, void* to, const void* from, std::size_t bytes) {
    if (bytes > 0) {
      copy_view(exec, Kokkos::View<char*, typename To::memory_space>(static_cast<char*>(to), bytes),
                Kokkos::View<const char*, typename From::memory_space>(static_cast<const char*>(from), bytes));
    }
    wait_for(exec);
  }

  template <class T>
  static std::vector<T> to_host(const Exec& exec, const void* from, Index count) {
    std::vector<T> list(count);
    copy_bytes<Kokkos::HostSpace, Exec>(exec, list.data(), from, list.size() * sizeof(T));
    return list;
  }

  std::shared_ptr<const Ranks> ranks_;
  mutable std::optional<Factors<Host>> factors_;
  mutable std::mutex turn_;
  ScratchVector<Wide, Exec> packed_;
};

}  // namespace nonzero::detail
