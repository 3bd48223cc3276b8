// Building the layout of format.hpp.
#include <numeric>

#include "layouts/layout_map.hpp"

namespace nonzero::detail {
namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

class Rows : public LayoutOf<Host, Rows, 1> {
 public:
  static constexpr bool has_run_columns = true;

  Rows(const Host& exec, const Graph<Host>& graph, bool half) : LayoutOf(graph), half_(half) {
    const GraphView g = graph.view();
    const Index parts = DeviceTraits<Host>::threads(exec);
    for (Index part = 0; part <= parts; ++part) starts_.push_back(start_of_share(g.offsets, g.rows, part, parts));
    longest_ = larger<Index>(1024, graph.edges() / parts / 16);

    offsets_ = allocate<int, Host>("Nonzero::rows::offsets", Index(g.rows) + 1);
    splits_ = allocate<int, Host>("Nonzero::rows::splits", half ? g.rows : 0);
    std::vector<Index> left(parts);
    for_each_node(exec, [&](Index part, Index node) {
      offsets_(node) = 0;
      visit_edges(g, part, node, [&](int, Role role) {
        if (role == Role::mirrored || role == Role::plain) ++offsets_(node);
        if (role == Role::left_over) ++left[part];
      });
    });
    const Index blocks = counts_to_offsets(exec, offsets_);
    size.edges = graph.edges() - std::accumulate(left.begin(), left.end(), Index(0));
    size.slots = blocks * block() * block();
    size.row_step = block();

    columns_ = allocate<int, Host>("Nonzero::rows::columns", blocks);
    for_each_node(exec, [&](Index part, Index node) {
      const int split = visit_stored(g, part, node, [&](int e, int position) { columns_(position) = g.columns[e]; });
      if (half) splits_(node) = split;
    });
    size.index_bytes_read = size.index_bytes_held = bytes_in(offsets_, splits_, columns_);
  }

  Array<int, Host> places(const Host& exec, const Graph<Host>& graph) const override {
    const auto result = allocate<int, Host>("Nonzero::rows::places", graph.edges());
    const GraphView g = graph.view();
    for_each_node(exec, [&](Index part, Index node) {
      visit_edges(g, part, node,
                  [&](int e, Role role) { result(e) = role == Role::implied ? mirrored_edge : left_over; });
      visit_stored(g, part, node, [&](int e, int position) { result(e) = position * block() * block(); });
    });
    return result;
  }

  /// The kernels choose the block size themselves.
  template <int, class Value, class Scalar>
  Index run(const Host& exec, const Value* values, const Column<Scalar>& column, double* /*dots*/) const {
    run_kernel("Nonzero::tuned::rows", exec, kernels<Value, Scalar>().rows, CpuProduct<Value, Scalar>{column, values});
    return 0;
  }

  /// Mirrored blocks add to rows of y that are written already, so a y that is not interleaved gets a copy that is.
  template <int, class Value, class Scalar>
  void run_columns(const Host& exec, const Value* values, const FinishedColumns<Scalar>& to, PlanCache& scratch) const {
    const auto held = interleave<Scalar, 2>(exec, scratch, to.x);
    const Index rows = starts_.back() * block(), packets = held.first.packets;
    const bool direct = to.f.only_scales() && is_interleaved<2>(to.y);
    const auto copy = lease_scratch<Scalar>(exec, scratch, direct ? 0 : rows * 2 * packets);
    const CpuColumns<Value, Scalar> columns{.values = values,
                                            .x = reinterpret_cast<const Scalar*>(held.first.data),
                                            .y = direct ? to.y.data : copy.data,
                                            .count = 2 * packets,
                                            .x_pitch = 2 * held.first.pitch,
                                            .y_pitch = direct ? to.y.row_step : 2 * packets,
                                            .alpha = direct ? to.f.alpha : 1,
                                            .beta = direct ? to.f.beta : 0};
    run_kernel("Nonzero::tuned::rows_columns", exec, kernels<Value, Scalar>().rows_columns, columns);
    if (!direct) finish_from<2>(exec, copy.data, to);
  }

 private:
  template <class Value, class Scalar>
  static const CpuKernels<Value, Scalar>& kernels() {
    const auto* const best = cpu_kernels<Value, Scalar>();
    return best != nullptr ? *best : *cpu_kernels_for<Value, Scalar, InstructionSet::portable>();
  }

  template <class Kernel, class Operands>
  void run_kernel(const char* label, const Host& exec, Kernel kernel, const Operands& operands) const {
    const RowsView view{block(), offsets_.data(), columns_.data(), half_ ? splits_.data() : nullptr};
    for_each(label, exec, std::ssize(starts_) - 1, [&](Index part) {
      in_stretches(starts_[part], starts_[part + 1], rows_between_polls / block(),
                   [&](Index first, Index last) { kernel(view, operands, first, last); });
    });
  }

  enum class Role { mirrored, plain, implied, left_over };

  template <class Body>
  void for_each_node(const Host& exec, const Body& body) const {
    for_each("Nonzero::rows::build", exec, std::ssize(starts_) - 1, [&](Index part) {
      for (Index node = starts_[part]; node < starts_[part + 1]; ++node) body(part, node);
    });
    wait_for(exec);
  }

  /// A row that would hold up its thread goes to the remainder, but for the blocks that it shares.
  template <class Visit>
  void visit_edges(const GraphView& g, Index part, Index node, const Visit& visit) const {
    const Role unshared = g.degree(node) > longest_ ? Role::left_over : Role::plain;
    for (int e = g.offsets[node]; e < g.offsets[node + 1]; ++e) {
      const int other = g.columns[e];
      const bool shared = half_ && other != node && other >= starts_[part] && other < starts_[part + 1];
      visit(e, !shared ? unshared : other < node ? Role::mirrored : Role::implied);
    }
  }

  /// Calls `visit(edge, position)` for the blocks that a node stores. Returns where the plain ones start.
  template <class Visit>
  int visit_stored(const GraphView& g, Index part, Index node, const Visit& visit) const {
    int position = offsets_(node);
    const auto take = [&](Role wanted) {
      visit_edges(g, part, node, [&](int e, Role role) {
        if (role == wanted) visit(e, position++);
      });
    };
    take(Role::mirrored);
    const int split = position;
    take(Role::plain);
    return split;
  }

  bool half_;
  Index longest_ = 0;
  std::vector<Index> starts_;
  Array<int, Host> offsets_, splits_, columns_;
};

}  // namespace

LayoutPointer<Host> make_rows(const Host& exec, const Graph<Host>& graph, bool half) {
  return std::make_shared<Rows>(exec, graph, half);
}

}  // namespace nonzero::detail
