#include "operands.hpp"

#include <nonzero/formats/convert.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>

#include <nonzero/core/detail/compiled.hpp>
#include "problems/load.hpp"
#include "report/report.hpp"

namespace bench {
namespace {

using namespace nonzero::detail;

/// A CrsMatrix that never goes to a vendor.
template <class Scalar>
struct Portable : nonzero::CrsMatrix<Scalar> {};

}  // namespace
}  // namespace bench

template <class Scalar>
struct nonzero::Multiply<bench::Portable<Scalar>, bench::Exec> : detail::ByColumn<detail::CrsKernel> {};

namespace bench {
namespace {

void* default_stream() {
#ifdef KOKKOS_ENABLE_CUDA
  return Exec().cuda_stream();
#else
  return nullptr;
#endif
}

/// For the peers that can use it. The entries above the diagonal and those below, on all ranks, must hash alike.
template <class Scalar>
bool is_symmetric(const HostMatrix<Scalar>& A, int first_row) {
  const auto a = A.view();
  const auto difference = sum_of<std::uint64_t>(
      "bench::is_symmetric", Host(), a.rows, NONZERO_LAMBDA(Index own) {
        const Index i = first_row + own;
        std::uint64_t sum = 0;
        for (int e = a.row_offsets[own]; e < a.row_offsets[own + 1]; ++e) {
          const Index j = a.columns[e];
          std::uint64_t hash = mix_bits(smaller(i, j) << 32 | larger(i, j)), bits = 0;
          for (int part = 0; part < 2; ++part) {
            const double value = (part == 0 ? real_part(a.values[e]) : imaginary_part(a.values[e])) + 0.0;  // no -0
            memcpy(&bits, &value, sizeof bits);
            hash = mix_bits(hash + bits);
          }
          sum += i < j ? hash : i > j ? -hash : 0;
        }
        return sum;
      });
  const auto total = [](std::uint64_t half) {
    return static_cast<std::uint64_t>(sum_over_ranks(static_cast<double>(half)));
  };
  const std::uint64_t high = total(difference >> 32);
  return (high << 32) + total(difference & 0xffffffff) == 0;
}

template <class... Views>
double bytes_of(const Views&... views) {
  return (0.0 + ... + static_cast<double>(views.size() * sizeof(typename Views::value_type)));
}

template <class Scalar, class Matrix>
Stored<Scalar> stored(const Operands<Scalar>& o, const Matrix& A, double bytes, const std::string& note = {}) {
  return {A, {[A, &o] { nonzero::multiply(A, o.x, o.y); }, bytes, note}, [&o] {
            return SourceOf<nonzero::CrsMatrix<Scalar>>::template as<Scalar>(Exec(), "bench", o.A);
          }};
}

template <class Scalar>
Stored<Scalar> convert(std::string_view format, const Operands<Scalar>& o) {
  if (format == "coo") {  // sorted by row, so its product reads row offsets instead of row indices
    const auto C = nonzero::to_coo(o.A);
    return stored(o, C, bytes_of(o.A.row_offsets(), C.columns(), C.values()));
  }
  if (format == "ell") {
    const auto E = nonzero::to_ell(o.A);
    return stored(o, E, bytes_of(E.columns(), E.values()), join("width ", E.width()));
  }
  if (format == "sellp") {
    const int height = o.options.slice_height, alignment = o.options.alignment;
    const auto S = nonzero::to_sellp(o.A, {.slice_height = height, .alignment = alignment});
    return stored(o, S, bytes_of(S.slice_offsets(), S.columns(), S.values()),
                  join("slice height ", height, ", alignment ", alignment));
  }
  if (format == "hyb") {
    const auto H = nonzero::to_hyb(o.A);
    return stored(
        o, H, bytes_of(H.ell().columns(), H.ell().values(), H.coo().row_indices(), H.coo().columns(), H.coo().values()),
        join("width ", H.ell().width()));
  }
  const auto B = nonzero::to_bsr(o.A, o.raw.block);
  return stored(o, B, bytes_of(B.block_offsets(), B.block_columns(), B.values()), join("block ", o.raw.block));
}

}  // namespace

template <class Scalar>
Operands<Scalar>::Operands(const Problem& problem, const Options& given) : options(given), raw() {
  show_progress(problem.name + (problem.family.empty() ? ": reading" : ": generating"));
  together(world().ranks, [&] { host = load<Scalar>(problem, options.values, options.solve ? &body : nullptr); });
  const auto rows = static_cast<int>(sum_over_ranks(host.rows()));
  const Span columns = span_of(host.cols(), problem.block);

  A = nonzero::copy_to<Exec>(host);
  x = filled<Scalar, Exec>(Exec(), "bench::x", columns.count);
  y = filled<Scalar, Exec>(Exec(), "bench::y", A.rows());
  const auto a = A.view();
  raw = {.rows = a.rows,
         .cols = columns.count,
         .entries = A.nnz(),
         .block = options.blocksize > 0 ? options.blocksize : problem.block,
         .first_row = span_of(rows, problem.block).first,
         .first_col = columns.first,
         .offsets = a.row_offsets,
         .columns = a.columns,
         .values = a.values,
         .x = x.data(),
         .y = y.data(),
         .single = sizeof(real_t<Scalar>) == 4,
         .complex = is_complex<Scalar>,
         .symmetric = on_host<Exec> && rows == a.cols && is_symmetric(host, span_of(rows, problem.block).first),
         .stream = default_stream()};
  const double entries = sum_over_ranks(raw.entries);
  results = {.name = problem.name,
             .scalar = join(raw.complex ? "complex " : "", raw.single ? "float" : "double"),
             .values = problem.values,
             .rows = rows,
             .cols = a.cols,
             .entries = static_cast<Index>(entries),
             .flops = (raw.complex ? 8.0 : 2.0) * entries,
             .vector_bytes = sizeof(Scalar) * (1.0 * rows + a.cols),
             .one_core_a_rank = Exec().concurrency() == 1};
}

template <class Scalar>
Stored<Scalar> Operands<Scalar>::store(std::string_view kernel) const {
  if (world().launched) return distribute(*this, kernel);
  if (kernel == "crs") return stored(*this, A, raw.crs_bytes());
  if (kernel == "crs-portable") return stored(*this, Portable<Scalar>{A}, raw.crs_bytes());
  if (kernel == "tuned") {
    const auto T = nonzero::tune(A, {.choice = options.choice});
    Stored<Scalar> tuned = stored(*this, T, static_cast<double>(state_of(T).stored.bytes), T.choice());
    tuned.kernel.update = [T, this] { T.update_values(A); };
    tuned.kernel.report = T.report();
    return tuned;
  }
  try {
    return convert(kernel, *this);
  } catch (const nonzero::Error& refusal) {
    throw Unsuited(refusal.what());
  }
}

#define NONZERO_INSTANTIATE(Scalar, unused) template struct Operands<Scalar>;
NONZERO_FOR_SCALARS(NONZERO_INSTANTIATE, )
#undef NONZERO_INSTANTIATE

}  // namespace bench
