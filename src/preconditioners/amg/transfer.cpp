#include "preconditioners/amg/transfer.hpp"

#include "preconditioners/amg/least_energy.hpp"
#include "preconditioners/amg/small_factor.hpp"

namespace nonzero::detail {
namespace {

template <class Wide>
struct Factors {
  Buffer<Wide> upper;    // with room for the ghosts of the coarse level
  Buffer<Wide> inverse;  // with those of P
};

/// The owner of each aggregate finds its members in its row of R. A thin structure's rows are weighted by their scales,
/// or else its energies would depend on the unit of length.
template <class Wide, class Exec>
Factors<Wide> factor_modes(Context<Exec>& context, const TransferPatterns<Exec>& t, const LevelValues<Wide, Exec>& fine,
                           const Buffer<Wide>& modes, const NodeGraph<Exec>& coarse) {
  const int n = fine.count, block = fine.block, area = n * n;
  const auto with_ghosts = t.R().columns.with_ghosts(context, modes, block * n);
  const auto of_rows = fine.is_thin() ? t.R().columns.with_ghosts(context, fine.scales, block) : Buffer<double>();
  const double* const weights = of_rows.data();
  const Factors<Wide> factors{context.template take<Wide>(Index(coarse.columns.size()) * area),
                              context.template take<Wide>(Index(t.P.columns.size()) * area)};
  const GraphView r = t.R().view();
  const int* const home = t.home_of.data();
  const Wide* const v = with_ghosts.data();
  Wide *const upper = factors.upper.data(), *const inverse = factors.inverse.data();
  const Index entries = Index(r.rows) * area;
  for_each_in_lanes(
      "Nonzero::Amg::gram", context.exec, entries, lane_bits(context.exec, entries, t.R().edges() * area, 16),
      NONZERO_LAMBDA(Index at, Lanes<Exec> lanes) {
        const Index aggregate = quotient(at, area);
        const int k = static_cast<int>(at - aggregate * area) / n, l = static_cast<int>(at - aggregate * area) % n;
        Wide sum = 0;
        for (int e = r.offsets[aggregate] + lanes.own(); e < r.offsets[aggregate + 1] && k <= l; e += lanes.count()) {
          if (home[r.columns[e]] != aggregate) continue;
          const Wide* const node = v + Index(r.columns[e]) * block * n;
          for (int row = 0; row < block; ++row) {
            const double weight = weights != nullptr ? weights[Index(r.columns[e]) * block + row] : 1;
            sum += conjugate(node[row * n + k]) * node[row * n + l] * weight;
          }
        }
        sum = lanes.sum(sum);
        if (lanes.own() == 0) upper[at] = sum;
      });
  for_each(
      "Nonzero::Amg::factor", context.exec, r.rows,
      NONZERO_LAMBDA(Index aggregate) { factor_and_invert(upper + aggregate * area, inverse + aggregate * area, n); });
  t.P.columns.update(context, inverse, area);
  return factors;
}

/// (I - damping A) V, with the terms of each neighbour in the block of its aggregate. A GPU's thread has one mode. With
/// a `Width`, the nodes have that many rows, and there are the 6 modes of a solid.
template <int Width, class Wide, class Exec>
void spread_modes(const Exec& exec, const LevelValues<Wide, Exec>& fine, bool adjoint, const int* aggregate_of,
                  const Blocks<Wide>& to) {
  const Blocks<const Wide> A = adjoint ? fine.adjoint_matrix() : fine.matrix();
  const Wide *const v = (adjoint ? fine.left : fine.right).data(), *const damping = fine.damping.data();
  constexpr int at_once = on_host<Exec> && Width > 0 ? 6 : 1;
  const int threads_a_row = fine.count / at_once;
  for_each_in_lanes(
      "Nonzero::Amg::spread", exec, fine.rows() * threads_a_row, 0, NONZERO_LAMBDA(Index thread, Lanes<Exec>) {
        const int n = Width > 0 ? 6 : to.width, width = Width > 0 ? Width : A.width;
        const Index i = quotient(thread, threads_a_row), node = quotient(i, width);
        const auto first = static_cast<int>(thread - i * threads_a_row);
        const ScalarRow a(A, i);
        const ScalarRow p(to, i);
        for (int place = 0; place < p.degree; ++place) {
          for (int k = 0; k < at_once; ++k) p.values[Index(place) * n + first + k] = 0;
        }
        const int own = place_in(p.nodes, p.degree, aggregate_of[node]);
        const Wide factor = adjoint ? conjugate(damping[i]) : damping[i];
        for (int e = 0; e < a.degree && p.degree > 0; ++e) {
          const int aggregate = aggregate_of[a.nodes[e]], found = place_in(p.nodes, p.degree, aggregate);
          const int place = found < p.degree ? found : own;
          if (aggregate < 0 || place == p.degree) continue;
          Wide sums[at_once] = {};
          for (int c = 0; c < width; ++c) {
            for (int k = 0; k < at_once; ++k)
              sums[k] += a.values[Index(e) * width + c] * v[(Index(a.nodes[e]) * width + c) * n + first + k];
          }
          for (int k = 0; k < at_once; ++k) p.values[Index(place) * n + first + k] -= factor * sums[k];
        }
        for (int k = first; k < first + at_once && own < p.degree; ++k) p.values[Index(own) * n + k] += v[i * n + k];
      });
}

/// The whole prolongation, for a CPU and one row and one mode a node: those sums, times the `inverses` of their
/// aggregates' factors. A thread has a sum for each aggregate, and one before them for the nodes that have none.
template <class Wide, class Exec>
void prolong_single_mode_on_host(Context<Exec>& context, const LevelValues<Wide, Exec>& fine, bool adjoint,
                                 const int* aggregate_of, const Wide* inverses, const Blocks<narrow_t<Wide>>& P) {
  const Index parts = DeviceTraits<Exec>::threads(context.exec), pitch = aligned_length(Index(P.g.cols) + 1);
  const auto tables = context.filled(parts * pitch, Wide(0));
  for_each("Nonzero::Amg::spread", context.exec, parts, [&](Index part) {
    const Blocks<const Wide> A = adjoint ? fine.adjoint_matrix() : fine.matrix();
    const Blocks<narrow_t<Wide>> to = P;
    const Wide *const v = (adjoint ? fine.left : fine.right).data(), *const damping = fine.damping.data();
    Wide* const sums = tables.data() + part * pitch + 1;
    for (Index i = fine.rows() * part / parts, end = fine.rows() * (part + 1) / parts; i < end; ++i) {
      const int first = to.g.offsets[i], last = to.g.offsets[i + 1], own = aggregate_of[i];
      for (int e = first; e < last; ++e) sums[to.g.columns[e]] = 0;
      sums[-1] = 0;
      Wide stray = 0;  // the terms of the aggregates that the row does not reach
      for (int e = A.g.offsets[i]; e < A.g.offsets[i + 1]; ++e) {
        const Wide term = A.values[e] * v[A.g.columns[e]];
        sums[aggregate_of[A.g.columns[e]]] += term;
        stray += term;
      }
      for (int e = first; e < last; ++e) stray -= sums[to.g.columns[e]];
      const Wide factor = adjoint ? conjugate(damping[i]) : damping[i];
      sums[own] += stray - sums[-1];
      for (int e = first; e < last; ++e) {
        const int aggregate = to.g.columns[e];
        to.values[e] = narrowed(((aggregate == own ? v[i] : Wide(0)) - factor * sums[aggregate]) * inverses[aggregate]);
      }
    }
  });
}

/// The same for a GPU. A thread keeps eight of its sums in registers at a time.
template <class Wide, class Exec>
void prolong_single_mode(const Exec& exec, const LevelValues<Wide, Exec>& fine, bool adjoint, const int* aggregate_of,
                         const Wide* inverses, const Blocks<narrow_t<Wide>>& to) {
  constexpr int held = 8;
  const Blocks<const Wide> A = adjoint ? fine.adjoint_matrix() : fine.matrix();
  const Wide *const v = (adjoint ? fine.left : fine.right).data(), *const damping = fine.damping.data();
  for_each(
      "Nonzero::Amg::spread", exec, fine.rows(), NONZERO_LAMBDA(Index i) {
        const ScalarRow a(A, i);
        const ScalarRow p(to, i);
        const int own = aggregate_of[i];
        const Wide factor = adjoint ? conjugate(damping[i]) : damping[i];
        for (int first = 0; first < p.degree; first += held) {
          int targets[held];
          Wide sums[held] = {};
          NONZERO_UNROLL
          for (int u = 0; u < held; ++u) targets[u] = first + u < p.degree ? p.nodes[first + u] : -2;
          Wide stray = 0;
          for (int e = 0; e < a.degree; ++e) {
            const int j = load_cached(a.nodes + e), aggregate = load_cached(aggregate_of + j);
            const Wide term = load_cached(a.values + e) * load_cached(v + j);
            bool found = aggregate < 0;
            NONZERO_UNROLL
            for (int u = 0; u < held; ++u) {
              if (targets[u] == aggregate) sums[u] += term;
              found = found || targets[u] == aggregate;
            }
            if (!found && (p.degree <= held || place_in(p.nodes, p.degree, aggregate) == p.degree)) stray += term;
          }
          NONZERO_UNROLL
          for (int u = 0; u < held; ++u) {
            if (targets[u] < 0) continue;
            const Wide sum = targets[u] == own ? v[i] - factor * (sums[u] + stray) : -factor * sums[u];
            p.values[first + u] = narrowed(sum * load_cached(inverses + targets[u]));
          }
        }
      });
}

/// It starts from T.
template <class Exec>
void prolong_with_least_energy(Context<Exec>& context, const TransferPatterns<Exec>& t,
                               const LevelValues<double, Exec>& fine, const Factors<double>& factors, float* result) {
  const int n = fine.count;
  const auto values = context.filled(t.P.edges() * fine.block * n, 0.0);
  const Blocks<double> P{t.P.view(), fine.block, n, values.data()};
  const double *const v = fine.right.data(), *const inverses = factors.inverse.data();
  const int* const aggregate_of = t.aggregate_of.data();
  for_each(
      "Nonzero::Amg::tentative", context.exec, fine.rows(), NONZERO_LAMBDA(Index i) {
        const ScalarRow row(P, i);
        const int own = aggregate_of[quotient(i, P.height)], place = place_in(row.nodes, row.degree, own);
        for (int p = 0; p < n * n && place < row.degree; ++p)
          row.values[place * n + p % n] += v[i * n + p / n] * inverses[Index(own) * n * n + p];
      });
  const auto coarse_modes = t.P.columns.with_ghosts(context, factors.upper, n * n);
  minimize_energy(context, fine, t.P, t.coarse.AP.right, coarse_modes.data(), P.values);
  for_each(
      "Nonzero::Amg::singles", context.exec, values.size(),
      NONZERO_LAMBDA(Index e) { result[e] = narrowed(P.values[e]); });
}

/// Sets the prolongation of the matrix or of its adjoint, and returns the coarse modes.
template <class Wide, class Exec>
Buffer<Wide> prolongation(Context<Exec>& context, const TransferPatterns<Exec>& t, const LevelValues<Wide, Exec>& fine,
                          bool adjoint, const NodeGraph<Exec>& coarse, narrow_t<Wide>* result) {
  const int n = fine.count;
  const Factors<Wide> factors = factor_modes(context, t, fine, adjoint ? fine.left : fine.right, coarse);
  if constexpr (!is_complex<Wide>) {
    if (fine.is_thin()) {
      prolong_with_least_energy(context, t, fine, factors, result);
      return factors.upper;
    }
  }
  const Wide* const inverses = factors.inverse.data();
  if (fine.block * n == 1) {
    if constexpr (on_host<Exec>) {
      prolong_single_mode_on_host(context, fine, adjoint, t.aggregate_of.data(), inverses, {t.P.view(), 1, 1, result});
    } else {
      prolong_single_mode(context.exec, fine, adjoint, t.aggregate_of.data(), inverses, {t.P.view(), 1, 1, result});
    }
    return factors.upper;
  }
  const auto spread = context.template take<Wide>(t.P.edges() * fine.block * n);
  const Blocks<Wide> sums{t.P.view(), fine.block, n, spread.data()};
  const auto spread_all = n == 6 && fine.block == 3   ? spread_modes<3, Wide, Exec>
                          : n == 6 && fine.block == 6 ? spread_modes<6, Wide, Exec>
                                                      : spread_modes<0, Wide, Exec>;
  spread_all(context.exec, fine, adjoint, t.aggregate_of.data(), sums);
  for_each_row(
      "Nonzero::Amg::prolongation", context.exec, t.P, fine.block, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const ScalarRow row(sums, i);
        for (int place = lanes.own(); place < row.degree; place += lanes.count()) {
          const Wide *const from = row.values + Index(place) * n, *const inverse =
                                                                      inverses + Index(row.nodes[place]) * n * n;
          for (int k = 0; k < n; ++k) {
            Wide sum = 0;
            for (int l = 0; l <= k; ++l) sum += from[l] * inverse[l * n + k];
            result[from - sums.values + k] = narrowed(sum);
          }
        }
      });
  return factors.upper;
}

/// The diagonal of R diag(scales) R^H.
template <class Wide, class Exec>
Buffer<double> restricted_scales(Context<Exec>& context, const BlockMap<Wide, Exec>& R, const Buffer<double>& fine) {
  const auto r = R.blocks();
  const auto with_ghosts = R.graph().columns.with_ghosts(context, fine, r.width);
  const auto coarse = context.template take<double>(R.rows());
  const double* const from = with_ghosts.data();
  double* const to = coarse.data();
  for_each_row(
      "Nonzero::Amg::scales", context.exec, R.graph(), r.height, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const ScalarRow row(r, i);
        double sum = 0;
        row.visit(lanes, [&](Index j, Index place) { sum += squared(row.values[place]) * from[j]; });
        sum = lanes.sum(sum);
        if (lanes.own() == 0) to[i] = sum;
      });
  return coarse;
}

/// Multiplies each entry with the factors of its row and of its column. Mirrored entries get the same bits.
template <class Wide, class Exec>
void scale_entries(Context<Exec>& context, const BlockMap<Wide, Exec>& M, const Buffer<float>& of_rows,
                   const Buffer<float>& of_columns) {
  const auto m = M.blocks();
  const auto with_ghosts = M.graph().columns.with_ghosts(context, of_columns, m.width);
  const float *const rows = of_rows.data(), *const columns = with_ghosts.data();
  for_each_row(
      "Nonzero::Amg::scale_transfer", context.exec, M.graph(), m.height, NONZERO_LAMBDA(Index i, Lanes<Exec> lanes) {
        const ScalarRow row(m, i);
        const float own = rows[i];
        row.visit(lanes,
                  [&](Index j, Index place) { row.values[place] = narrowed(row.values[place] * (own * columns[j])); });
      });
}

}  // namespace

template <class Wide, class Exec>
Transfer<Wide, Exec>::Transfer(Context<Exec>& context, TransferPatterns<Exec> its_patterns, int block, int modes)
    : patterns(std::move(its_patterns)), P(context, patterns.P, block, modes), R(context, patterns.R(), modes, block) {}

template <class Wide, class Exec>
Transfer<Wide, Exec>::Transfer(Context<Exec>& context, const NodeGraph<Exec>& A, Interpolation<Wide, Exec> given,
                               int block)
    : Transfer(context, TransferPatterns<Exec>::of(context, A, given.graph), block, block) {
  given.find_sources(context, patterns.coarse.transpose);
  interpolation = std::move(given);
}

template <class Wide, class Exec>
void Transfer<Wide, Exec>::make_narrow(Context<Exec>& context, const Buffer<float>& fine_scales,
                                       const Buffer<float>& coarse_scales) {
  const auto of_fine = context.template take<float>(P.rows());
  const float* const scales = fine_scales.data();
  float* const inverses = of_fine.data();
  for_each(
      "Nonzero::Amg::scale_transfer", context.exec, P.rows(),
      NONZERO_LAMBDA(Index i) { inverses[i] = scales[i] == 0 ? 0 : 1 / scales[i]; });
  const Buffer<float> of_coarse = coarse_scales.size() > 0 ? coarse_scales : context.filled(R.rows(), 1.0F);
  scale_entries(context, P, of_fine, of_coarse);
  scale_entries(context, R, of_coarse, of_fine);
  if constexpr (!is_complex<Wide>) {
    const auto for_floats = [&](const BlockMap<Wide, Exec>& M) {
      return std::make_shared<BlockMap<float, Exec>>(context, M.graph(), M.blocks().height, M.blocks().width,
                                                     M.values());
    };
    if (!narrow_P) narrow_P = for_floats(P);
    if (!narrow_R) narrow_R = for_floats(R);
  }
}

template <class Wide, class Exec>
LevelValues<Wide, Exec> Transfer<Wide, Exec>::set_values(Context<Exec>& context, const LevelValues<Wide, Exec>& fine,
                                                         const Scaling& scaling, const NodeGraph<Exec>& coarse) {
  using Narrow = narrow_t<Wide>;
  LevelValues<Wide, Exec> next{&coarse,        P.blocks().width, fine.count,   fine.leading,
                               fine.hermitian, fine.relaxed,     fine.thinness};
  const auto prolong = [&](bool adjoint, Narrow* result) {
    return interpolation ? interpolation->prolongation(context, fine, adjoint, scaling, patterns.R(), coarse, result)
                         : prolongation(context, patterns, fine, adjoint, coarse, result);
  };
  next.left = next.right = prolong(false, P.blocks().values);
  Blocks<const Narrow> of_adjoint = P.blocks().as_const();
  Buffer<Narrow> values;
  if (!fine.hermitian) {
    values = context.template take<Narrow>(P.size());
    next.left = prolong(true, values.data());
    of_adjoint.values = values.data();
  }
  patterns.coarse.transpose.values(context, of_adjoint, R.blocks().values);
  next.scales = restricted_scales(context, R, fine.scales);
  return next;
}

#define NONZERO_INSTANTIATE(Wide, Exec) template struct Transfer<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
