#include "spmv.hpp"

#include <limits>
#include <nonzero/tuning/tuned_matrix.hpp>

#include "core/instantiate.hpp"
#include "operands.hpp"
#include "problems/load.hpp"
#include "report/report.hpp"
#include "timing.hpp"

namespace bench {
namespace {

using namespace nonzero::detail;
using Exec = Kokkos::DefaultExecutionSpace;

void* default_stream() {
#ifdef KOKKOS_ENABLE_CUDA
  return Exec().cuda_stream();
#else
  return nullptr;
#endif
}

/// Of a matrix with sorted rows, for the peers that can use it.
template <class Scalar>
bool is_symmetric(const HostMatrix<Scalar>& A) {
  const auto a = A.view();
  for (int i = 0; i < a.rows && a.rows == a.cols; ++i) {
    for (int k = 0; k < a.row(i).size(); ++k) {
      const auto other = a.row(a.row(i).column(k));
      const auto m = static_cast<int>(std::lower_bound(other.columns, other.columns + other.size(), i) - other.columns);
      if (m == other.size() || other.column(m) != i || other.value(m) != a.row(i).value(k)) return false;
    }
  }
  return a.rows == a.cols;
}

template <class Scalar>
Setups setups_of(std::string_view name, const Operands<Scalar>& o, const RawProduct& raw, const Options& options) {
  if (name == "crs") return {[&] { return o.kernel(o.A, raw.crs_bytes()); }};
  if (name == "crs-portable") {
    const auto run = [&] {
      ByColumn<CrsKernel>::apply(Exec(), Scalar(1), o.A, o.x, Scalar(0), o.y, nonzero::Op::none);
    };
    return {[run, &raw] { return Kernel{run, raw.crs_bytes()}; }};
  }
  if (name == "tuned") {
    return {[&] {
      const auto T = nonzero::tune(o.A, {.choice = options.choice});
      Kernel kernel = o.kernel(T, static_cast<double>(state_of(T).stored.bytes), T.choice());
      kernel.update = [T, &o] { T.update_values(o.A); };
      kernel.report = T.report();
      return kernel;
    }};
  }
  if (!is_peer(name)) return {[&, name] { return in_format(name, o, options, raw.block); }};
  if (name == "cusparse-bsr") return cusparse_bsr(raw);
  if (name == "cusparse-csr") return cusparse_csr(raw);
  if (name == "cusparse-sell") return cusparse_sell(raw);
  return name == "mkl" ? mkl(raw) : kokkos_kernels(raw);
}

}  // namespace

template <class Scalar>
ProblemResults run_spmv(const Problem& problem, const Options& options) {
  using Real = real_t<Scalar>;
  show_progress(problem.name + (problem.family.empty() ? ": reading" : ": generating"));
  const HostMatrix<Scalar> host = load<Scalar>(problem, options.values);
  const auto h = host.view();
  show_progress(problem.name + ": computing the reference");
  const Reference reference(h.rows, h.row_offsets, h.columns, reinterpret_cast<const Real*>(h.values),
                            is_complex<Scalar>);

  const auto x = allocate<Scalar, Host>("bench::x", h.cols);
  for (int j = 0; j < h.cols; ++j) x(j) = make_scalar<Scalar>(x_value(j), 0);
  const Operands<Scalar> o{nonzero::copy_to<Exec>(host), copied<Exec>(Exec(), "bench::x", x),
                           filled<Scalar, Exec>(Exec(), "bench::y", h.rows)};
  const auto a = o.A.view();
  const RawProduct raw{a.rows,
                       a.cols,
                       o.A.nnz(),
                       options.blocksize > 0 ? options.blocksize : problem.block,
                       a.row_offsets,
                       a.columns,
                       a.values,
                       o.x.data(),
                       o.y.data(),
                       sizeof(Real) == 4,
                       is_complex<Scalar>,
                       on_host<Exec> && is_symmetric(host),
                       default_stream()};

  std::vector<Entrant> entrants;
  for (const std::string_view name : kernel_names) {
    if (options.only.empty() || std::count(options.only.begin(), options.only.end(), name) > 0) {
      entrants.push_back({std::string(name), setups_of(name, o, raw, options)});
    }
  }
  const Rig rig{.fence = [] { Exec().fence(); },
                .poison_y = [&] { fill(Exec(), o.y.data(), a.rows, Scalar(std::numeric_limits<Real>::quiet_NaN())); },
                .check_y =
                    [&] {
                      const auto y = copied<Host>(Exec(), "bench::y", o.y);
                      Exec().fence();
                      return reference.check(reinterpret_cast<const Real*>(y.data()));
                    }};
  ProblemResults results{.name = problem.name,
                         .scalar = join(raw.complex ? "complex " : "", raw.single ? "float" : "double"),
                         .values = problem.values,
                         .rows = a.rows,
                         .cols = a.cols,
                         .entries = raw.entries,
                         .flops = (raw.complex ? 8.0 : 2.0) * raw.entries,
                         .vector_bytes = sizeof(Scalar) * (1.0 * a.rows + a.cols)};
  race(rig, entrants, options.rounds, results);
  return results;
}

#define NONZERO_INSTANTIATE(Scalar, unused) template ProblemResults run_spmv<Scalar>(const Problem&, const Options&);
NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, )

}  // namespace bench
