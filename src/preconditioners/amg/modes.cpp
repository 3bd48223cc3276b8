#include "preconditioners/amg/modes.hpp"

#include "core/lanes.hpp"
#include "preconditioners/amg/thin.hpp"

namespace nonzero::detail {
namespace {

constexpr int at_once = 8;

/// Of one mode with itself, and with some of the later ones.
template <class Wide>
struct Overlaps {
  double own;
  Dot<Wide> with[at_once];
};

/// By modified Gram-Schmidt, which leaves the lengths as they are.
template <class Wide, class Exec>
void orthogonalize(Context<Exec>& context, Wide* v, Index rows, int count) {
  const Exec& exec = context.exec;
  for (int k = 0; k < count; ++k) {
    for (int first = k + 1; first < count; first += at_once) {
      const int others = smaller(at_once, count - first);
      const auto found = sum_over<Overlaps<Wide>>(
          "Nonzero::Amg::overlaps", exec, context.ranks_in_step(), rows,
          NONZERO_LAMBDA(Index i, Overlaps<Wide> & sums) {
            sums.own += squared(v[i * count + k]);
            for (int u = 0; u < at_once; ++u) {
              if (u < others) sums.with[u].add(v[i * count + k], v[i * count + first + u]);
            }
          });
      if (!(found.own > 0) || !is_finite(found.own)) continue;
      for_each(
          "Nonzero::Amg::orthogonalize", exec, rows, NONZERO_LAMBDA(Index i) {
            for (int u = 0; u < at_once; ++u) {
              if (u < others) v[i * count + first + u] -= found.with[u].value() / found.own * v[i * count + k];
            }
          });
    }
  }
}

struct Shape {
  int leading;
  bool takes_turns;  // row i starts with the mode i % leading
};

template <class Wide, class Exec>
Shape shape_of(Context<Exec>& context, const Wide* v, Index rows, int count) {
  const auto needed = NONZERO_LAMBDA(Index i) {  // to reach row i; 0 if none does
    for (int k = 0; k < count; ++k) {
      if (v[i * count + k] != Wide(0)) return Index(k) + 1;
    }
    return Index(0);
  };
  const Index most = larger<Index>(max_of("Nonzero::Amg::modes", context.exec, rows, needed), 1);
  const auto leading = static_cast<int>(context.largest(static_cast<double>(most)));
  const auto out_of_turn = NONZERO_LAMBDA(Index i) { return needed(i) != 0 && needed(i) != i % leading + 1; };
  return {leading, leading > 1 && !context.any(rows % leading != 0 || first_where("Nonzero::Amg::modes", context.exec,
                                                                                  rows, out_of_turn) < rows)};
}

}  // namespace

template <class Wide, class Exec>
GivenModes<Wide, Exec> GivenModes<Wide, Exec>::of(Context<Exec>& context, const AnyColumns& given, Index rows,
                                                  int block, int guessed, int count) {
  int dofs = block > 0 ? block : larger(guessed, 1);
  if (count == 0) return {dofs, dofs, dofs};
  const auto vectors = context.template take<Wide>(rows * count, Life::kept);
  Wide* const v = vectors.data();
  const Index bad = first_where(
      "Nonzero::Amg::modes", context.exec, rows * count, NONZERO_LAMBDA(Index at) {
        const Index i = quotient(at, count);
        v[at] = given.at<Wide>(i, at - i * count);
        return !is_finite(v[at]);
      });
  if (bad < rows * count) fail("Amg", "near_null_space(", bad / count, ", ", bad % count, ") is not finite");
  constexpr int translations = 3;
  const Shape shape = shape_of(context, v, rows, count);
  if (block == 0 && shape.takes_turns && shape.leading % dofs == 0) dofs = shape.leading;
  orthogonalize(context, v, rows, count);
  return {.block = dofs,
          .count = count,
          .leading = dofs > 1 ? smaller(dofs, count) : shape.leading,
          .vectors = vectors,
          .is_default = false,
          .has_rotations = count == rigid_motions && shape.leading > translations,
          .kinds_of_dofs = shape.leading,
          .are_out_of_turn = shape.leading > 1 && !shape.takes_turns};
}

#define NONZERO_INSTANTIATE(Wide, Exec) template struct GivenModes<Wide, Exec>;
NONZERO_FOR_WIDE_SCALARS_AND_SPACES

}  // namespace nonzero::detail
