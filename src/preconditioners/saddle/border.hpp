// The few constraints that are eliminated exactly, around a preconditioner M for all other rows.
//
//   | M^-1  U |        Z = | -M U |   has a dense column for each row of the border,
//   | L     D |            |   I  |   and S = (L D) Z is a small dense matrix.
//
// M may be huge on what only the border holds, such as the motion of a free body: Z takes just that out again.
#pragma once

#include <nonzero/core/detail/scratch.hpp>
#include <numeric>

#include "preconditioners/saddle/roles.hpp"
#include "preconditioners/saddle/small_inverse.hpp"
#include "sparse/entries.hpp"
#include "sparse/submatrix.hpp"
#include "sparse/transposed_product.hpp"

namespace nonzero::detail {

/// Its functions are public because nvcc allows device lambdas nowhere else.
template <class Scalar, class Exec>
class SaddleBorder {
  using Wide = wide_t<Scalar>;

  /// A long row is summed in this many pieces, so that all threads share the work.
  static constexpr int pieces = on_host<Exec> ? 16 : 256;

 public:
  /// x = M b, which leaves the border's rows 0. The last argument asks for the definite form.
  using Inner = std::function<void(const Scalar*, Scalar*, bool)>;

  /// With t = (L D) x for the inner x, and r for the border's part of b: the step is right (of_t t + of_r r), and x
  /// gains Z times that. The border's own unknowns are the step, or in the definite form own_of_r r.
  struct Weights {
    Wide of_t, of_r, right, own_of_r;
  };
  struct Form {
    Buffer<Scalar> Z;  // column after column
    Buffer<Weights> weights = {};
  };

  SaddleBorder(Context<Exec>& context, const NodeGraph<Exec>& A, const SaddleRoles& roles) : roles_(roles) {
    const Buffer<int> all = every_row(context, A.rows.count);
    rows_ = SubmatrixPlan<Exec>::of(context, A, roles.border, all);
    columns_ = SubmatrixPlan<Exec>::of(context, A, all, roles.border);
    std::vector<Index> others(size());
    std::iota(others.begin(), others.end(), 0);
    everywhere_ = {context, rows_.graph.rows, others};
    everywhere_.connect(context);
    if (everywhere_.halo) everywhere_.halo->reserve(2 * sizeof(Wide));
    if (rows_.graph.columns.halo) rows_.graph.columns.halo->reserve(sizeof(Scalar));
    ghosts_.lease(context.exec, ghost_count());
    sums_.lease(context.exec, sum_count());
  }

  Index size() const { return rows_.graph.rows.total(); }

  /// `has_one_form` says that the inner forms differ only by the sign of K.
  void update(Context<Exec>& context, const SaddleMatrix<Wide, Exec>& A, int sign_of_K, const Inner& inner,
              bool has_one_form) {
    // Rounding in M, which is far less than what tells apart two constraints on the motion of a free body.
    constexpr double noise = 256 * std::numeric_limits<real_t<Scalar>>::epsilon();
    const Index m = size();
    values_ = rows_.values(context, A.values.data(), Life::kept);
    const Buffer<Wide> upper = columns_.values(context, A.values.data());
    const double sign = sign_of_K;

    std::vector<Wide> S;
    exact_ = {respond(context, upper, inner, false, 1, S)};
    const SmallInverse<Wide> exact(S, m, noise);
    std::vector<Weights> weights(m * m);
    for (Index at = 0; at < m * m; ++at) weights[at] = {-exact.left[at], exact.left[at], exact.right[at], 0};
    exact_.weights = context.upload(weights, Life::kept);

    // Under Minres the border acts as springs W do: diag((M^-1 + U W L)^-1, W + S^-1), by Woodbury's formula.
    definite_ = {has_one_form ? exact_.Z : respond(context, upper, inner, true, sign, S)};
    for (Wide& entry : S) entry *= has_one_form ? -sign : -1;
    const SmallInverse<Wide> inverse(S, m, noise);
    std::vector<double> compliances = diagonal_estimate(context, A, upper);
    for (Index k = 0; k < m; ++k) {
      if (compliances[k] == 0) compliances[k] = magnitude(S[k * m + k]);
      S[k * m + k] += compliances[k];
    }
    const SmallInverse<Wide> softened(S, m, noise);
    for (Index at = 0; at < m * m; ++at) {
      const double spring = at / m == at % m && compliances[at / m] > 0 ? 1 / compliances[at / m] : 0;
      weights[at] = {softened.left[at] * (has_one_form ? sign : 1), 0, softened.right[at],
                     inverse(at / m, at % m) + spring};
    }
    definite_.weights = context.upload(weights, Life::kept);
  }

  /// Takes x from M b to the whole preconditioner's answer.
  void complete(const Exec& exec, const Scalar* b, Scalar* x, bool definite) const {
    const Index m = size(), n = columns_.graph.rows.count, first = rows_.graph.rows.first;
    const auto room = sums_.lease(exec, sum_count());
    gather(exec, b, x, room.data);
    const Wide* const pairs = room.data;
    Wide *const halfway = room.data + 2 * m, *const steps = halfway + m, *const owns = steps + m;
    const Weights* const weights = (definite ? definite_ : exact_).weights.data();
    const NodeNumbers numbers = everywhere_.numbers();
    for_each(
        "Nonzero::SaddlePoint::border", exec, m, NONZERO_LAMBDA(Index i) {
          Wide sum = 0, own = 0;
          for (Index k = 0; k < m; ++k) {
            const Weights& w = weights[i * m + k];
            const Wide t = pairs[2 * numbers.local(k)], r = pairs[2 * numbers.local(k) + 1];
            sum += w.of_t * t + w.of_r * r;
            own += w.own_of_r * r;
          }
          halfway[i] = sum;
          owns[i] = own;
        });
    for_each(
        "Nonzero::SaddlePoint::border", exec, m, NONZERO_LAMBDA(Index i) {
          Wide sum = 0;
          for (Index k = 0; k < m; ++k) sum += weights[i * m + k].right * halfway[k];
          steps[i] = sum;
        });
    const Scalar* const Z = (definite ? definite_ : exact_).Z.data();
    for_each(
        "Nonzero::SaddlePoint::border", exec, n, NONZERO_LAMBDA(Index i) {
          Wide sum = x[i];
          for (Index k = 0; k < m; ++k) sum += Wide(Z[k * n + i]) * steps[k];
          x[i] = Scalar(sum);
        });
    const int* const row = roles_.border.data();
    for_each(
        "Nonzero::SaddlePoint::border", exec, roles_.border.size(),
        NONZERO_LAMBDA(Index k) { x[row[k]] = Scalar((definite ? owns : steps)[first + k]); });
  }

  /// The transpose of `complete`, which comes before that of M. It sets the border's rows of x, and the `load` for M^T.
  void begin_transposed(const Exec& exec, const Scalar* b, Scalar* x, Scalar* load, bool definite) const {
    const Index m = size(), own = rows_.graph.rows.count, first = rows_.graph.rows.first;
    const auto room = sums_.lease(exec, (4 + pieces) * m);
    Wide *const pairs = room.data, *const halfway = pairs + 2 * m, *const of_rows = halfway + m;
    const Form& form = definite ? definite_ : exact_;
    gather_transposed(exec, form, b, pairs, of_rows + m);
    const Weights* const weights = form.weights.data();
    const NodeNumbers numbers = everywhere_.numbers();
    const int* const row = roles_.border.data();
    for_each(
        "Nonzero::SaddlePoint::border", exec, m, NONZERO_LAMBDA(Index k) {
          Wide sum = 0;
          for (Index i = 0; i < m; ++i) {
            const Wide* const pair = pairs + 2 * numbers.local(i);
            sum += weights[i * m + k].right * (definite ? pair[0] : pair[0] + pair[1]);
          }
          halfway[k] = sum;
        });
    for_each(
        "Nonzero::SaddlePoint::border", exec, own, NONZERO_LAMBDA(Index k) {
          Wide t = 0, r = 0;
          for (Index i = 0; i < m; ++i) {
            const Weights& w = weights[i * m + first + k];
            t += w.of_t * halfway[i];
            r += w.of_r * halfway[i] + w.own_of_r * pairs[2 * numbers.local(i) + 1];
          }
          of_rows[k] = t;
          x[row[k]] = Scalar(r);
        });
    const Index n = columns_.graph.rows.count;
    copy_vector(exec, Strided<const Scalar>{b, n}, Strided<Scalar>{load, n});
    const auto ghosts = ghosts_.lease(exec, ghost_count());
    add_transposed_product(exec, rows_.graph, blocks_on(rows_.graph, values_), Op::transpose, of_rows, load,
                           ghosts.data);
  }

  /// As `gather`, but the first of a pair is Z^T b over all rows outside the border. `parts` has the `pieces` of each.
  void gather_transposed(const Exec& exec, const Form& form, const Scalar* b, Wide* pairs, Wide* parts) const {
    const Index m = size(), n = columns_.graph.rows.count, own = rows_.graph.rows.count;
    const Scalar* const Z = form.Z.data();
    const Role* const role = roles_.of_row.data();
    const int* const row = roles_.border.data();
    const NodeNumbers numbers = everywhere_.numbers();
    for_each_in_lanes(
        "Nonzero::SaddlePoint::border", exec, m * pieces, lane_bits(exec, m * pieces, m * n),
        NONZERO_LAMBDA(Index at, Lanes<Exec> lanes) {
          const Index k = at / pieces, piece = at % pieces;
          Wide sum = 0;
          for (Index i = n * piece / pieces + lanes.own(); i < n * (piece + 1) / pieces; i += lanes.count())
            sum += role[i] == Role::border ? Wide(0) : Wide(Z[k * n + i]) * Wide(b[i]);
          sum = lanes.sum(sum);
          if (lanes.own() == 0) parts[at] = sum;
        });
    for_each(
        "Nonzero::SaddlePoint::border", exec, m, NONZERO_LAMBDA(Index k) {
          const Index at = numbers.local(k);
          Wide sum = 0;
          for (int piece = 0; piece < pieces; ++piece) sum += parts[k * pieces + piece];
          pairs[2 * at] = sum;
          pairs[2 * at + 1] = at < own ? Wide(b[row[at]]) : Wide(0);
        });
    add_to_owners(exec, everywhere_, pairs + 2 * own, pairs, 2);
    fetch_ghosts(exec, everywhere_, pairs, pairs + 2 * own, 2);
  }

  static Buffer<int> every_row(Context<Exec>& context, Index rows) {
    return list_where(
        context, rows, NONZERO_LAMBDA(Index) { return true; });
  }

  /// Gives every rank, for each row of the border in the order of `everywhere_`, its element of (L D) x and of b.
  /// `pairs` has `sum_count()` elements.
  void gather(const Exec& exec, const Scalar* b, const Scalar* x, Wide* pairs) const {
    const auto room = ghosts_.lease(exec, ghost_count());
    fetch_ghosts(exec, rows_.graph.columns, x, room.data);
    const Scalar* const ghosts = room.data;
    const GraphView g = rows_.graph.view();
    const Index owned = rows_.graph.columns.own.count, own = g.rows;
    const Wide* const values = values_.data();
    const int* const row = roles_.border.data();
    Wide* const parts = pairs + 5 * size();
    for_each_in_lanes(
        "Nonzero::SaddlePoint::border", exec, own * pieces, lane_bits(exec, own * pieces, rows_.graph.edges()),
        NONZERO_LAMBDA(Index at, Lanes<Exec> lanes) {
          const Index i = at / pieces, piece = at % pieces, length = g.degree(i);
          const Index end = g.offsets[i] + length * (piece + 1) / pieces;
          Wide sum = 0;
          for (Index e = g.offsets[i] + length * piece / pieces + lanes.own(); e < end; e += lanes.count())
            sum += values[e] * Wide(g.columns[e] < owned ? x[g.columns[e]] : ghosts[g.columns[e] - owned]);
          sum = lanes.sum(sum);
          if (lanes.own() == 0) parts[at] = sum;
        });
    for_each(
        "Nonzero::SaddlePoint::border", exec, own, NONZERO_LAMBDA(Index i) {
          Wide sum = 0;
          for (int piece = 0; piece < pieces; ++piece) sum += parts[i * pieces + piece];
          pairs[2 * i] = sum;
          pairs[2 * i + 1] = b[row[i]];
        });
    fetch_ghosts(exec, everywhere_, pairs, pairs + 2 * own, 2);
  }

  /// (L D) x, on the host of every rank.
  std::vector<Wide> products(Context<Exec>& context, const Scalar* x) const {
    const auto pairs = context.template take<Wide>(sum_count());
    context.ranks_in_step();
    gather(context.exec, x, x, pairs.data());
    const std::vector<Wide> found = context.download(pairs.data(), 2 * size());
    std::vector<Wide> result(size());
    for (Index k = 0; k < size(); ++k) result[k] = found[2 * everywhere_.host_numbers().local(k)];
    return result;
  }

  /// Z, and S row after row. The definite form gives D the sign that makes S negative.
  Buffer<Scalar> respond(Context<Exec>& context, const Buffer<Wide>& upper, const Inner& inner, bool definite,
                         double sign_of_D, std::vector<Wide>& S) const {
    const Index m = size(), n = columns_.graph.rows.count;
    const auto Z = context.template take<Scalar>(m * n, Life::kept), loads = context.template take<Scalar>(n);
    const EntryLookup<Wide> U(columns_.graph, upper.data());
    const int* const row = roles_.border.data();
    const Scalar one = static_cast<real_t<Scalar>>(sign_of_D);
    Scalar* const load = loads.data();
    S.resize(m * m);
    for (Index k = 0; k < m; ++k) {
      Scalar* const z = Z.data() + k * n;
      const Index own = k - rows_.graph.rows.first;
      for_each(
          "Nonzero::SaddlePoint::border", context.exec, n, NONZERO_LAMBDA(Index i) { load[i] = Scalar(-U(i, k)); });
      context.ranks_in_step();
      inner(load, z, definite);
      for_each(
          "Nonzero::SaddlePoint::border", context.exec, rows_.graph.rows.has(k) ? 1 : 0,
          NONZERO_LAMBDA(Index) { z[row[own]] = one; });
      const std::vector<Wide> column = products(context, z);
      for (Index i = 0; i < m; ++i) S[i * m + k] = column[i];
    }
    return Z;
  }

  /// The sizes of the diagonal entries of D - L diag(K)^-1 U.
  std::vector<double> diagonal_estimate(Context<Exec>& context, const SaddleMatrix<Wide, Exec>& A,
                                        const Buffer<Wide>& upper) const {
    const Index n = columns_.graph.rows.count;
    const auto vector = context.template take<Scalar>(n);
    Scalar* const z = vector.data();
    const EntryLookup<Wide> U(columns_.graph, upper.data());
    const Wide* const diagonal = A.diagonal.data();
    const Role* const role = roles_.of_row.data();
    const int* const row = roles_.border.data();
    std::vector<double> sizes(size());
    for (Index k = 0; k < size(); ++k) {
      const Index own = rows_.graph.rows.has(k) ? k - rows_.graph.rows.first : -1;
      for_each(
          "Nonzero::SaddlePoint::border", context.exec, n, NONZERO_LAMBDA(Index i) {
            z[i] = Scalar(role[i] == Role::free ? -U(i, k) / diagonal[i] : Wide(own >= 0 && row[own] == i ? 1 : 0));
          });
      sizes[k] = magnitude(products(context, z)[k]);
    }
    return sizes;
  }

 private:
  Index ghost_count() const { return std::ssize(rows_.graph.columns.ghosts()); }
  Index sum_count() const { return 5 * size() + Index(pieces) * rows_.graph.rows.count; }

  SaddleRoles roles_;
  SubmatrixPlan<Exec> rows_, columns_;  // (L D), and U over D
  NodeSet<Exec> everywhere_;            // the border's rows, with all other ranks' as ghosts
  Buffer<Wide> values_;                 // of `rows_`
  Form exact_, definite_;
  ScratchVector<Scalar, Exec> ghosts_;
  ScratchVector<Wide, Exec> sums_;
};

}  // namespace nonzero::detail
