#include <limits>

#include <nonzero/core/detail/compiled.hpp>
#include "commands.hpp"
#include "operands.hpp"
#include "report/report.hpp"
#include "threads.hpp"
#include "timing.hpp"

namespace bench {

using namespace nonzero::detail;

namespace {

template <class Scalar>
void set_x(const Operands<Scalar>& o, Layout layout, const Kokkos::View<Scalar*>& x) {
  const RawProduct& p = o.raw;
  const int first = p.transposed ? p.first_row : p.first_col;
  const auto host = Kokkos::create_mirror_view(x);
  in_parallel(p.x_length(), [&](int begin, int end) {
    for (int j = begin; j < end; ++j) {
      for (int k = 0; k < p.vectors; ++k) {
        const Index at = layout == Layout::left ? Index(k) * p.x_length() + j : Index(j) * p.vectors + k;
        host(at) = make_scalar<Scalar>(x_value(o.spread.original(first + j), k), 0);
      }
    }
  });
  Kokkos::deep_copy(Exec(), x, host);
  Exec().fence();
}

Verdict over_ranks(const Verdict& own) {
  if (!world().launched) return own;
  return {largest_over_ranks(std::isnan(own.error) ? HUGE_VAL : own.error),
          std::sqrt(sum_over_ranks(own.norm2_y * own.norm2_y)), largest_over_ranks(own.ok ? 0 : 1) == 0};
}

}  // namespace

template <class Scalar>
ProblemResults run_spmv(const Problem& problem, const Options& options) {
  using Real = real_t<Scalar>;
  const Operands<Scalar> o(problem, options);
  const auto h = o.spread.A.view();
  show_progress(problem.name + ": computing the reference");
  const Reference reference(h.rows, h.row_offsets, h.columns, reinterpret_cast<const Real*>(h.values),
                            is_complex<Scalar>, options.variant,
                            {o.raw.first_row, h.cols, o.raw.first_col, o.raw.cols, o.spread.original});
  set_x(o, Layout::left, o.x);
  if (o.raw.vectors > 1) set_x(o, Layout::right, o.x_right);

  std::vector<Entrant> entrants;
  for (const std::string_view name : kernel_names) {
    if (!options.wants(name)) continue;
    Setups setups = {[&o, name] { return o.store(name).kernel; }};
    try {
      if (is_peer(name)) setups = peer_products(name, o.raw);
    } catch (const Unsuited& refusal) {
      setups = {[refusal]() -> Kernel { throw Unsuited(refusal.what()); }};
    }
    entrants.push_back({std::string(name), setups});
  }
  // A vendor may clear y by multiplying it with 0 before it adds to it. NaN would survive that, and fail a right way.
  const bool is_plain = o.raw.vectors == 1 && !o.raw.transposed;
  const Scalar poison = is_plain ? std::numeric_limits<Real>::quiet_NaN() : std::numeric_limits<Real>::max();
  const auto check = [&](Layout layout) {
    return over_ranks(reference.check(reinterpret_cast<const Real*>(downloaded(Exec(), o.y).data()), layout));
  };
  const Rig rig{.fence = [] { Exec().fence(); },
                .poison_y = [&] { fill(Exec(), o.y.data(), length(o.y), poison); },
                .check_y = [&] { return check(Layout::left); },
                .check_right_y = [&] { return check(Layout::right); }};
  ProblemResults results = o.results;
  race(rig, entrants, options.rounds, results);
  return results;
}

#define NONZERO_INSTANTIATE(Scalar, unused) template ProblemResults run_spmv<Scalar>(const Problem&, const Options&);
NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, )
#undef NONZERO_INSTANTIATE

}  // namespace bench
