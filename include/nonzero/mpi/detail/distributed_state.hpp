// The values of a DistributedMatrix, and its product.
#pragma once

#include <nonzero/mpi/detail/distribution.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>

namespace nonzero::detail {

/// The term of `sum_groups` for the contributions of a Distribution.
template <class Scalar>
struct Contributions {
  const Scalar *own, *received;
  Index own_count;

  KOKKOS_FUNCTION Scalar operator()(Index k) const { return k < own_count ? own[k] : received[k - own_count]; }
};

template <class Scalar, class Exec>
struct DistributedState {
  using Block = CrsMatrix<Scalar, Exec>;

  std::shared_ptr<Distribution<Exec>> plan;
  Block local = {}, ghost = {};  // `local` is empty if there is `tuned`
  std::optional<TunedMatrix<Scalar, Exec>> tuned = {};
  bool has_values = false;
  std::vector<const void*> eliminated_by = {};  // the Dirichlet conditions that have changed these values
  PlanCache scratch = {};

  /// Takes the values of the matrix that the plan was made from.
  void assemble(const Exec& exec, const Scalar* values) {
    const Distribution<Exec>& d = *plan;
    Array<Scalar, Exec> received;
    Block block = local;
    together(&d.ranks(), [&] {
      received = filled<Scalar, Exec>(exec, "Nonzero::DistributedMatrix::received", d.entries.owned);
      if (tuned || !has_values) block = d.local.template matrix<Scalar>(exec);
      if (!has_values) ghost = d.ghost.template matrix<Scalar>(exec);
      for (const Exchange* exchange : {&d.entries, &d.columns})
        exchange->template use<Scalar>(exec, [](auto&) {});  // allocates
    });
    d.entries.template use<Scalar>(exec, [&](auto& channel) {
      channel.begin_add(exec, {values + d.own_entries, d.entries.ghosts()});
      channel.end_add(exec, {received.data(), d.entries.owned});
    });
    const Contributions<Scalar> term{values, received.data(), d.own_entries};
    sum_groups(exec, d.local.sources, 0, d.own_entries + d.entries.owned, term, block.values().data(), 1, false);
    sum_groups(exec, d.ghost.sources, 0, d.own_entries + d.entries.owned, term, ghost.values().data(), 1, false);
    eliminated_by.clear();
    take_local(exec, block);
  }

  /// Ends an update. `block` may be `local` itself.
  void take_local(const Exec& exec, const Block& block) {
    has_values = true;
    together(&plan->ranks(), [&] {
      if (tuned) return tuned->update_values(exec, block);
      if (local.values().data() == nullptr) local = block;
      if (local.values().data() != block.values().data()) Kokkos::deep_copy(exec, local.values(), block.values());
    });
    exec.fence();
  }

  Block untuned(const Exec& exec) const {
    if (!tuned) return local;
    const auto& p = plan->local;
    return {unchecked, p.rows, p.cols, p.offsets, p.columns, state_of(*tuned).untuned(exec).values()};
  }

  /// y += alpha G ghosts, where G is the ghost block with these values.
  template <class Sum, class X, class Y>
  void add_ghost_product(const Exec& exec, const Scalar* values, const Sum& alpha, const X* ghosts,
                         const Strided<Y>& y) const {
    const auto g = ghost.view();
    const int* const rows = plan->ghost_rows.data();
    const Product<Sum, X, Y, true> product{alpha, Sum(1), ghosts, y.data, 1, y.stride};
    for_each(
        "Nonzero::multiply::ghosts", exec, g.rows, NONZERO_LAMBDA(Index r) {
          Sum sum = 0;
          for (int e = g.row_offsets[r]; e < g.row_offsets[r + 1]; ++e) sum += product.term(values[e], g.columns[e]);
          product.add(rows[r], sum);
        });
  }

  /// ghosts = alpha op(G) x
  template <class Sum, class X, class Y>
  void transposed_ghost_product(const Exec& exec, Op op, const Sum& alpha, const Strided<X>& x, Y* ghosts) const {
    const auto g = ghost.view();
    const int* const rows = plan->ghost_rows.data();
    const Product<Sum, std::remove_const_t<X>, Y, true> product{alpha, Sum(0), x.data, ghosts, x.stride, 1};
    fill(exec, ghosts, g.cols, Y(0));
    for_each(
        "Nonzero::multiply::ghosts_transposed", exec, g.rows, NONZERO_LAMBDA(Index r) {
          g.visit_row(r, [&](Index j, const Scalar& value) { product.add_transposed(op, rows[r], j, value); });
        });
  }

  /// For one column. The messages travel while the local block is multiplied.
  template <class Sum, class X, class Y>
  void multiply(const Exec& exec, const Sum& alpha, const X& x, const Sum& beta, const Y& y, Op op) {
    const Exchange& halo = plan->columns;
    const auto multiply_local = [&] {
      profiled(exec, &Profile::local, [&] {
        if (tuned) return Multiply<TunedMatrix<Scalar, Exec>, Exec>::apply(exec, alpha, *tuned, x, beta, y, op);
        Multiply<Block, Exec>::apply(exec, alpha, local, x, beta, y, op);
      });
    };
    if (halo.owners.empty() && halo.users.empty()) return multiply_local();
    const auto in = as_vector<Exec>(x);
    const auto out = as_vector<Exec>(y);
    if (op == Op::none) {
      with_ghosts<value_t<X>>(exec, [&](auto& channel, value_t<X>* ghosts) {
        channel.begin_update(exec, {in.data, in.length, in.stride});
        multiply_local();
        channel.end_update(exec, {ghosts, halo.ghosts()});
        profiled(exec, &Profile::local, [&] { add_ghost_product(exec, ghost.values().data(), alpha, ghosts, out); });
      });
    } else {
      with_ghosts<value_t<Y>>(exec, [&](auto& channel, value_t<Y>* ghosts) {
        transposed_ghost_product(exec, op, alpha, in, ghosts);
        channel.begin_add(exec, {ghosts, halo.ghosts()});
        multiply_local();
        channel.end_add(exec, out);
      });
    }
  }

  /// Calls `run(channel, ghosts)`, with room for a T in each column of the ghost block.
  template <class T, class Run>
  void with_ghosts(const Exec& exec, const Run& run) {
    with_scratch_vectors<T>(exec, scratch, plan->columns.ghosts(), 0, [&](T* ghosts, T*) {
      plan->columns.template use<T>(exec, [&](Channel<T, Exec>& channel) { run(channel, ghosts); });
    });
  }
};

}  // namespace nonzero::detail
