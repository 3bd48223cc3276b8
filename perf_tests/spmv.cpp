#include <limits>

#include <nonzero/core/detail/compiled.hpp>
#include "commands.hpp"
#include "operands.hpp"
#include "report/report.hpp"
#include "timing.hpp"

namespace bench {

using namespace nonzero::detail;

template <class Scalar>
ProblemResults run_spmv(const Problem& problem, const Options& options) {
  using Real = real_t<Scalar>;
  const Operands<Scalar> o(problem, options);
  const auto h = o.host.view();
  show_progress(problem.name + ": computing the reference");
  const Reference reference(h.rows, h.row_offsets, h.columns, reinterpret_cast<const Real*>(h.values),
                            is_complex<Scalar>);
  const auto x = Kokkos::create_mirror_view(o.x);
  for (int j = 0; j < length(x); ++j) x(j) = make_scalar<Scalar>(x_value(o.raw.first_col + j), 0);
  Kokkos::deep_copy(o.x, x);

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
  const Rig rig{.fence = [] { Exec().fence(); },
                .poison_y = [&] { fill(Exec(), o.y.data(), h.rows, Scalar(std::numeric_limits<Real>::quiet_NaN())); },
                .check_y =
                    [&] {
                      const Verdict own =
                          reference.check(reinterpret_cast<const Real*>(downloaded(Exec(), o.y).data()));
                      if (!world().launched) return own;
                      return Verdict{largest_over_ranks(std::isnan(own.error) ? HUGE_VAL : own.error),
                                     std::sqrt(sum_over_ranks(own.norm2_y * own.norm2_y)),
                                     largest_over_ranks(own.ok ? 0 : 1) == 0};
                    }};
  ProblemResults results = o.results;
  race(rig, entrants, options.rounds, results);
  return results;
}

#define NONZERO_INSTANTIATE(Scalar, unused) template ProblemResults run_spmv<Scalar>(const Problem&, const Options&);
NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, )
#undef NONZERO_INSTANTIATE

}  // namespace bench
