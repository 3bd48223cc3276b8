#include "operands.hpp"

#include <nonzero/formats/convert.hpp>
#include <nonzero/tuning/tuned_matrix.hpp>
#include <span>

#include <nonzero/core/detail/compiled.hpp>

namespace bench {
namespace {

using namespace nonzero::detail;

/// A CrsMatrix that never goes to a vendor.
template <class Scalar>
struct Portable : nonzero::CrsMatrix<Scalar> {};

}  // namespace
}  // namespace bench

template <class Scalar>
struct nonzero::Multiply<bench::Portable<Scalar>, bench::Exec> : detail::InOnePass<detail::CrsKernel> {};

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
          std::uint64_t hash = 0, bits = 0;
          for (int part = 0; part < 2; ++part) {
            const double value = (part == 0 ? real_part(a.values[e]) : imaginary_part(a.values[e])) + 0.0;  // no -0
            memcpy(&bits, &value, sizeof bits);
            hash = mix_bits(hash + bits);
          }
          sum += mirrored_hash(i, a.columns[e], hash);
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

template <bool BothLayouts = false, class Scalar, class Matrix>
Stored<Scalar> stored(const Operands<Scalar>& o, const Matrix& A, double bytes, const std::string& note = {}) {
  return {A, kernel_of<BothLayouts>(o, A, bytes, note),
          [&o] { return MapTraits<nonzero::CrsMatrix<Scalar>>::template make_with_entries<Scalar, Exec>(o.A); }};
}

/// The kernels that take every variant of the product.
template <class Scalar, class Value>
Stored<Scalar> crs_or_tuned(std::string_view kernel, const Operands<Scalar>& o, const nonzero::CrsMatrix<Value>& A) {
  if (kernel == "crs") return stored<true>(o, A, crs_bytes(A));
  if (kernel == "crs-portable") return stored<true>(o, Portable<Value>{A}, crs_bytes(A));
  const auto T = nonzero::tune(A, o.options.tune);
  Stored<Scalar> tuned = stored<true>(o, T, static_cast<double>(state_of(T)->bytes_moved()), T.choice());
  tuned.kernel.update = [T, A] { T.update_values(A); };
  tuned.kernel.report = T.report();
  return tuned;
}

/// So that the reference and the peers, which stay in double, multiply the same matrix as our kernels.
[[maybe_unused]] void round_to_float(const std::string& problem, const HostMatrix<double>& A) {
  for (double& value : std::span(A.values().data(), A.nnz())) {
    if (std::abs(value) > std::numeric_limits<float>::max())
      throw nonzero::Error(join(problem, " has the value ", value, ", which float cannot hold"));
    value = static_cast<float>(value);
  }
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
    const auto S = nonzero::to_sellp(o.A, o.options.sellp);
    return stored(o, S, bytes_of(S.slice_offsets(), S.columns(), S.values()),
                  join("slice height ", o.options.sellp.slice_height, ", alignment ", o.options.sellp.alignment));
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
Operands<Scalar>::Operands(const Problem& its_problem, const Options& given)
    : problem(its_problem), options(given), spread(problem, given), raw() {
  const Variant& variant = options.variant;
  const HostMatrix<Scalar>& host = spread.A;
  together(world().ranks, [&] {
    if constexpr (takes_float_values<Scalar>) {
      if (variant.mixed) round_to_float(problem.name, host);
    }
    const double bytes =
        3.0 * sizeof(Scalar) * variant.columns * (1.0 * host.rows() + 1.0 * host.cols() / world().size) / 2;
    if (variant.columns > 1 && bytes > std::min(memory_capacity(true), memory_capacity(on_host<Exec>)))
      throw nonzero::Error(join("the memory cannot hold ", variant.columns, " columns for ", problem.name));
  });
  const int rows = spread.global_rows;
  const Span columns = spread.columns;
  // A peer's solver also gets the blocks that were found in a file, as ours finds them.
  const bool takes_found_block = options.command != Command::spmv && rows % spread.block == 0;

  A = nonzero::copy_to<Exec>(host);
  if constexpr (takes_float_values<Scalar>) {
    if (variant.mixed)
      narrow = {nonzero::unchecked, A.rows(),    A.cols(),
                A.row_offsets(),    A.columns(), converted<float, Exec>(Exec(), "bench::values", A.values())};
  }
  const Index x_size = Index(variant.transposed ? A.rows() : columns.count) * variant.columns;
  x = filled<Scalar, Exec>(Exec(), "bench::x", x_size);
  if (variant.columns > 1) x_right = filled<Scalar, Exec>(Exec(), "bench::x", x_size);
  y = filled<Scalar, Exec>(Exec(), "bench::y", Index(variant.transposed ? columns.count : A.rows()) * variant.columns);
  const auto a = A.view();
  raw = {.rows = a.rows,
         .cols = columns.count,
         .entries = A.nnz(),
         .block = options.blocksize > 0 ? options.blocksize
                  : takes_found_block   ? spread.block
                                        : problem.block,
         .first_row = spread.first_row,
         .first_col = columns.first,
         .offsets = a.row_offsets,
         .columns = a.columns,
         .values = a.values,
         .x = x.data(),
         .y = y.data(),
         .single = sizeof(real_t<Scalar>) == 4,
         .complex = is_complex<Scalar>,
         .symmetric = on_host<Exec> && rows == a.cols && is_symmetric(host, spread.first_row),
         .stream = default_stream(),
         .vectors = variant.columns,
         .transposed = variant.transposed,
         .x_right = x_right.data()};
  const double entries = sum_over_ranks(raw.entries);
  results = {.name = problem.name,
             .scalar = join(raw.complex ? "complex " : "", raw.single ? "float" : "double"),
             .values = problem.values,
             .rows = rows,
             .cols = a.cols,
             .entries = static_cast<Index>(entries),
             .flops = (raw.complex ? 8.0 : 2.0) * entries * variant.columns,
             .vector_bytes = sizeof(Scalar) * (1.0 * rows + a.cols) * variant.columns,
             .one_core_a_rank = !on_host<Exec> || Exec().concurrency() == 1,
             .variant = variant,
             .matrix_bytes = sum_over_ranks(raw.crs_bytes()),
             .counts_setup = options.uses_multigrid(),
             .partition = spread.report};
}

template <class Scalar>
Stored<Scalar> Operands<Scalar>::store(std::string_view kernel) const {
  if (world().launched) return distribute(*this, kernel);
  if (kernel == "crs" || kernel == "crs-portable" || kernel == "tuned") {
    if constexpr (takes_float_values<Scalar>) {
      if (options.variant.mixed) return crs_or_tuned(kernel, *this, narrow);
    }
    return crs_or_tuned(kernel, *this, A);
  }
  if (options.variant.mixed || (raw.vectors > 1 && options.variant.layout == Layout::right))
    throw Unsuited("the benchmark has this format only in one precision and in layout left");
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
