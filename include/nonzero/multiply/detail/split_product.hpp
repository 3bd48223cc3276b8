// The product of a rank's two blocks. The messages travel while the local one is multiplied.
#pragma once

#include <nonzero/core/detail/exchange.hpp>
#include <nonzero/core/detail/progress.hpp>
#include <nonzero/core/detail/scratch.hpp>
#include <nonzero/formats/crs_matrix.hpp>
#include <nonzero/multiply/detail/product.hpp>

namespace nonzero::detail {

template <class Value>
struct GhostBlock {
  CrsView<Value, int, int> entries;
  const int* rows;        // the local row of each
  Numbering row_of = {};  // where x and y have a local row; only without a transpose
};

/// What the ghost block added to each of its rows of y, and x there: row by column, one after the other.
template <class Sum>
struct GhostTerms {
  Sum *added = nullptr, *x = nullptr;
};

/// y += alpha d .* (G ghosts), where d may be null, as may the `terms`.
template <class Exec, class Value, class Sum, class X, class Y>
void add_ghost_product(const Exec& exec, const GhostBlock<Value>& g, const Sum& alpha, const Sum* d,
                       const Columns<const X>& x, const Columns<X>& ghosts, const Columns<Y>& y,
                       const GhostTerms<Sum>& terms) {
  for_each(
      "Nonzero::multiply::ghosts", exec, g.entries.rows * y.count, NONZERO_LAMBDA(Index thread) {
        const Index r = y.count == 1 ? thread : thread / y.count, k = thread - r * y.count, i = g.row_of(g.rows[r]);
        Sum sum = 0;
        g.entries.visit_row(r, [&](Index j, const Value& value) { sum += widen<Sum>(value) * Sum(ghosts(j, k)); });
        sum = weighted(ColumnOperands<Sum>{.alpha = alpha, .d = d}, i, sum);
        y(i, k) = Y(Sum(y(i, k)) + sum);
        if (terms.added == nullptr) return;
        terms.added[thread] = sum;
        terms.x[thread] = Sum(x(i, k));
      });
}

/// ghosts = alpha op(G) x
template <class Exec, class Value, class Sum, class X, class Y>
void transposed_ghost_product(const Exec& exec, const GhostBlock<Value>& g, Op op, const Sum& alpha,
                              const Columns<const X>& x, const Columns<Y>& ghosts) {
  fill(exec, ghosts.data, ghosts.rows * ghosts.count, Y(0));
  for_each(
      "Nonzero::multiply::ghosts_transposed", exec, g.entries.rows * x.count, NONZERO_LAMBDA(Index thread) {
        const Index r = thread / x.count, k = thread % x.count;
        const Product<Sum, X, Y, true> product{alpha, Sum(0), &x(0, k), &ghosts(0, k), x.row_step, ghosts.row_step};
        g.entries.visit_row(r, [&](Index j, const Value& value) { product.add_transposed(op, g.rows[r], j, value); });
      });
}

/// `local()` enqueues the local block's product with its whole finish. This adds the ghost block's, times alpha and,
/// without a transpose, d.
template <class Exec, class Value, class Sum, class X, class Y, class Local>
void multiply_split(const Exec& exec, const GhostBlock<Value>& g, Exchange<Exec>& exchange, PlanCache& plans, Op op,
                    const Sum& alpha, const Sum* d, const Columns<const X>& x, const Columns<Y>& y, const Local& local,
                    const GhostTerms<Sum>& terms = {}) {
  const auto multiply_local = [&] {
    const ProfiledPhase<Exec> phase(exec, &Profile::local);
    const MessagesUnderWay messages([&] { return exchange.poll(); });
    local();
  };
  if (!exchange.has_neighbours()) return multiply_local();
  const Index rows = exchange.ghosts(), count = y.count;
  if (op == Op::none) {
    const auto room = lease_scratch<X>(exec, plans, rows * count);
    const Columns<X> ghosts{room.data, rows, count, count, 1};
    exchange.begin_update(exec, x, g.row_of);
    multiply_local();
    exchange.end_update(exec, ghosts);
    const ProfiledPhase<Exec> phase(exec, &Profile::local);
    add_ghost_product(exec, g, alpha, d, x, ghosts, y, terms);
  } else {
    const auto room = lease_scratch<Y>(exec, plans, rows * count);
    const Columns<Y> ghosts{room.data, rows, count, count, 1};
    transposed_ghost_product(exec, g, op, alpha, x, ghosts);
    exchange.begin_add(exec, ghosts.as_const());
    multiply_local();
    exchange.end_add(exec, y);
  }
}

}  // namespace nonzero::detail
