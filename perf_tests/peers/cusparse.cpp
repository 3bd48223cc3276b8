// cuSPARSE, called directly.
#include "kernel.hpp"

#ifdef BENCH_HAS_CUSPARSE

#define DISABLE_CUSPARSE_DEPRECATED  // bsrmv can still be its fastest BSR product
#include <cuda_runtime_api.h>
#include <cusparse.h>

#include <cstring>
#include <memory>
#include <utility>

namespace bench {
namespace {

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

void check(cusparseStatus_t status) {
  if (status != CUSPARSE_STATUS_SUCCESS) throw Unsuited(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
}

template <class T>
std::vector<T> download(const void* device, std::size_t count) {
  std::vector<T> host(count);
  check(cudaMemcpy(host.data(), device, count * sizeof(T), cudaMemcpyDeviceToHost));
  return host;
}

void limit_padding(const RawProduct& p, std::int64_t slots) {
  if (slots > std::min<std::int64_t>(INT32_MAX, std::int64_t{10} * p.entries + (1 << 20))) {
    throw Unsuited("padding would grow the matrix over tenfold, or past 32-bit offsets");
  }
}

/// A handle, descriptors and device arrays. The caller creates `matrix`, and then calls a `prepare`.
class Session {
 public:
  explicit Session(const RawProduct& p, Layout layout = Layout::left)
      : type(p.complex ? (p.single ? CUDA_C_32F : CUDA_C_64F) : (p.single ? CUDA_R_32F : CUDA_R_64F)),
        one_(p.single ? static_cast<const void*>(single_one.data()) : double_one.data()),
        op_(p.transposed ? CUSPARSE_OPERATION_TRANSPOSE : CUSPARSE_OPERATION_NON_TRANSPOSE) {
    if (p.entries == 0) throw Unsuited("the matrix has no entries");
    check(cusparseCreate(&handle_));
    check(cusparseSetStream(handle_, static_cast<cudaStream_t>(p.stream)));
    void* const x = const_cast<void*>(p.x_in(layout));
    if (p.vectors == 1) {
      check(cusparseCreateDnVec(&x_, p.x_length(), x, type));
      check(cusparseCreateDnVec(&y_, p.y_length(), p.y, type));
    } else {
      const cusparseOrder_t order = layout == Layout::left ? CUSPARSE_ORDER_COL : CUSPARSE_ORDER_ROW;
      check(cusparseCreateDnMat(&x_columns_, p.x_length(), p.vectors, p.pitch(layout, p.x_length()), x, type, order));
      check(cusparseCreateDnMat(&y_columns_, p.y_length(), p.vectors, p.pitch(layout, p.y_length()), p.y, type, order));
    }
  }
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session() {
    for (void* array : arrays_) cudaFree(array);
    if (matrix != nullptr) cusparseDestroySpMat(matrix);
    if (x_ != nullptr) {
      cusparseDestroyDnVec(x_);
      cusparseDestroyDnVec(y_);
    } else {
      cusparseDestroyDnMat(x_columns_);
      cusparseDestroyDnMat(y_columns_);
    }
    cusparseDestroy(handle_);
  }

  void* allocate(std::size_t bytes) {
    check(cudaMalloc(&arrays_.emplace_back(), bytes + 1));
    return arrays_.back();
  }

  template <class T>
  void* upload(const std::vector<T>& host) {
    void* const device = allocate(host.size() * sizeof(T));
    check(cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice));
    check(cudaDeviceSynchronize());
    return device;
  }

  /// For one column.
  void prepare(cusparseSpMVAlg_t algorithm) {
    spmv_algorithm_ = algorithm;
    std::size_t bytes = 0;
    check(call_spmv(cusparseSpMV_bufferSize, &bytes));
    buffer_ = allocate(bytes);
#if CUSPARSE_VERSION >= 12300
    if (algorithm == CUSPARSE_SPMV_CSR_ALG1 || algorithm == CUSPARSE_SPMV_CSR_ALG2)
      check_preprocessing(call_spmv(cusparseSpMV_preprocess, buffer_));
#endif
  }

  /// For several.
  void prepare(cusparseSpMMAlg_t algorithm) {
    spmm_algorithm_ = algorithm;
    std::size_t bytes = 0;
    check(call_spmm(cusparseSpMM_bufferSize, &bytes));
    buffer_ = allocate(bytes);
    check_preprocessing(call_spmm(cusparseSpMM_preprocess, buffer_));
  }

  cusparseHandle_t handle() const { return handle_; }
  void multiply() const { check(x_ != nullptr ? call_spmv(cusparseSpMV, buffer_) : call_spmm(cusparseSpMM, buffer_)); }

  cudaDataType type;
  cusparseSpMatDescr_t matrix = nullptr;

 private:
  /// A product that has no preprocessing can still run.
  static void check_preprocessing(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_NOT_SUPPORTED) check(status);
  }

  template <class Function, class Last>
  cusparseStatus_t call_spmv(Function function, Last last) const {
    return function(handle_, op_, one_, matrix, x_, zero.data(), y_, type, spmv_algorithm_, last);
  }

  template <class Function, class Last>
  cusparseStatus_t call_spmm(Function function, Last last) const {
    return function(handle_, op_, CUSPARSE_OPERATION_NON_TRANSPOSE, one_, matrix, x_columns_, zero.data(), y_columns_,
                    type, spmm_algorithm_, last);
  }

  alignas(16) static constexpr std::array<float, 2> single_one = {1, 0};
  alignas(16) static constexpr std::array<double, 2> double_one = {1, 0};
  alignas(16) static constexpr std::array<double, 2> zero = {0, 0};

  const void* one_;
  cusparseOperation_t op_;
  cusparseHandle_t handle_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr, y_ = nullptr;
  cusparseDnMatDescr_t x_columns_ = nullptr, y_columns_ = nullptr;
  cusparseSpMVAlg_t spmv_algorithm_{};
  cusparseSpMMAlg_t spmm_algorithm_{};
  void* buffer_ = nullptr;
  std::vector<void*> arrays_;
};

/// Points `flipped`, which has the transposed shape, to new arrays that hold the transpose of p's matrix.
void copy_transposed(Session& session, const RawProduct& p, RawProduct& flipped) {
  auto* const offsets = static_cast<int*>(session.allocate((p.cols + std::size_t{1}) * sizeof(int)));
  auto* const columns = static_cast<int*>(session.allocate(p.entries * sizeof(int)));
  void* const values = session.allocate(p.entries * p.scalar_size());
  const auto call = [&](auto function, auto last) {
    check(function(session.handle(), p.rows, p.cols, p.entries, p.values, p.offsets, p.columns, values, offsets,
                   columns, session.type, CUSPARSE_ACTION_NUMERIC, CUSPARSE_INDEX_BASE_ZERO, CUSPARSE_CSR2CSC_ALG1,
                   last));
  };
  std::size_t bytes = 0;
  call(cusparseCsr2cscEx2_bufferSize, &bytes);
  call(cusparseCsr2cscEx2, session.allocate(bytes));
  flipped.offsets = offsets;
  flipped.columns = columns;
  flipped.values = values;
}

template <class Algorithm>
Kernel set_up_csr(const RawProduct& given, bool from_copy, Layout layout, Algorithm algorithm, const char* note) {
  RawProduct p = given;
  if (from_copy) {
    std::swap(p.rows, p.cols);
    p.transposed = false;
  }
  const auto session = std::make_shared<Session>(p, layout);
  if (from_copy) copy_transposed(*session, given, p);
  check(cusparseCreateCsr(&session->matrix, p.rows, p.cols, p.entries, const_cast<int*>(p.offsets),
                          const_cast<int*>(p.columns), const_cast<void*>(p.values), CUSPARSE_INDEX_32I,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, session->type));
  session->prepare(algorithm);
  return {.run = [session] { session->multiply(); },
          .matrix_bytes = p.crs_bytes(),
          .note = note + p.note_on(layout),
          .layout = layout};
}

Setups csr_ways(const RawProduct& p, bool from_copy) {
  Setups setups;
  for (const Layout layout : p.layouts()) {
    const auto add = [&](auto algorithm, const char* note) {
      setups.emplace_back([=] { return set_up_csr(p, from_copy, layout, algorithm, note); });
    };
    if (p.vectors == 1) {
      add(CUSPARSE_SPMV_CSR_ALG1, "ALG1");
      add(CUSPARSE_SPMV_CSR_ALG2, "ALG2");
    } else {
      add(CUSPARSE_SPMM_CSR_ALG1, "SpMM, ALG1");
      add(CUSPARSE_SPMM_CSR_ALG2, "SpMM, ALG2");
      if (from_copy || !p.transposed) add(CUSPARSE_SPMM_CSR_ALG3, "SpMM, ALG3");  // it has no transposed product
    }
  }
  return setups;
}

#if CUSPARSE_VERSION >= 12100
Kernel set_up_sell(const RawProduct& p) {
  if (p.vectors > 1) throw Unsuited("cusparseSpMM does not take this format");
  constexpr int height = 32;
  const auto session = std::make_shared<Session>(p);
  const auto offsets = download<int>(p.offsets, p.rows + std::size_t{1});
  std::vector<int> starts = {0};
  for (int first = 0; first < p.rows; first += height) {
    std::int64_t width = 0;
    for (int i = first; i < std::min(first + height, p.rows); ++i)
      width = std::max<std::int64_t>(width, offsets[i + 1] - offsets[i]);
    const std::int64_t end = starts.back() + width * height;
    limit_padding(p, end);
    starts.push_back(static_cast<int>(end));
  }
  const std::size_t size = p.scalar_size(), slots = starts.back();
  const auto columns = download<int>(p.columns, p.entries);
  const auto values = download<char>(p.values, p.entries * size);
  std::vector<int> padded_columns(slots, -1);
  std::vector<char> padded_values(slots * size);
  for (int i = 0; i < p.rows; ++i) {
    std::size_t slot = starts[i / height] + i % height;
    for (int e = offsets[i]; e < offsets[i + 1]; ++e, slot += height) {
      padded_columns[slot] = columns[e];
      std::memcpy(&padded_values[slot * size], &values[e * size], size);
    }
  }
  check(cusparseCreateSlicedEll(&session->matrix, p.rows, p.cols, p.entries, starts.back(), height,
                                session->upload(starts), session->upload(padded_columns),
                                session->upload(padded_values), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                                CUSPARSE_INDEX_BASE_ZERO, session->type));
  session->prepare(CUSPARSE_SPMV_SELL_ALG1);
  return {[session] { session->multiply(); }, static_cast<double>(slots * (size + 4))};
}
#endif

/// The matrix as BSR on the device, with its blocks row by row or column by column.
struct Blocks {
  int rows, cols, count;
  void *offsets, *columns, *values;
  double bytes;
};

Blocks upload_blocks(Session& session, const RawProduct& p, bool by_rows) {
  const int block = p.block;
  if (block == 1) throw Unsuited("the block size is 1; see --blocksize");
  if (p.rows % block != 0 || p.cols % block != 0) throw Unsuited("the block size does not divide the shape");
  const std::size_t size = p.scalar_size(), area = std::size_t{1} * block * block;
  const auto offsets = download<int>(p.offsets, p.rows + std::size_t{1});
  const auto columns = download<int>(p.columns, p.entries);
  const auto values = download<char>(p.values, p.entries * size);
  std::vector<int> starts = {0}, block_columns, place(p.cols / block, -1);
  for (int first = 0; first < p.rows; first += block) {
    for (int e = offsets[first]; e < offsets[first + block]; ++e) {
      if (std::exchange(place[columns[e] / block], first) != first) block_columns.push_back(columns[e] / block);
    }
    std::sort(block_columns.begin() + starts.back(), block_columns.end());
    starts.push_back(static_cast<int>(block_columns.size()));
  }
  limit_padding(p, static_cast<std::int64_t>(block_columns.size() * area));
  std::vector<char> block_values(block_columns.size() * area * size);
  for (int i = 0; i < p.rows; ++i) {
    for (int b = starts[i / block]; b < starts[i / block + 1]; ++b) place[block_columns[b]] = b;
    for (int e = offsets[i]; e < offsets[i + 1]; ++e) {
      const int r = i % block, c = columns[e] % block;
      const std::size_t slot = place[columns[e] / block] * area + (by_rows ? r * block + c : c * block + r);
      std::memcpy(&block_values[slot * size], &values[e * size], size);
    }
  }
  return {p.rows / block,
          p.cols / block,
          starts.back(),
          session.upload(starts),
          session.upload(block_columns),
          session.upload(block_values),
          static_cast<double>(block_values.size() + 4 * block_columns.size())};
}

Kernel set_up_generic_bsr([[maybe_unused]] const RawProduct& p, [[maybe_unused]] bool by_rows,
                          [[maybe_unused]] Layout layout) {
#if CUSPARSE_VERSION >= 12100
  const auto session = std::make_shared<Session>(p, layout);
  const Blocks b = upload_blocks(*session, p, by_rows);
  check(cusparseCreateBsr(&session->matrix, b.rows, b.cols, b.count, p.block, p.block, b.offsets, b.columns, b.values,
                          CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, session->type,
                          by_rows ? CUSPARSE_ORDER_ROW : CUSPARSE_ORDER_COL));
  p.vectors == 1 ? session->prepare(CUSPARSE_SPMV_ALG_DEFAULT) : session->prepare(CUSPARSE_SPMM_ALG_DEFAULT);
  const std::string note =
      std::string(p.vectors == 1 ? "SpMV" : "SpMM") + (by_rows ? ", blocks by rows" : ", blocks by columns");
  return {.run = [session] { session->multiply(); },
          .matrix_bytes = b.bytes,
          .note = note + p.note_on(layout),
          .layout = layout};
#else
  throw Unsuited("this cuSPARSE has no generic BSR");
#endif
}

template <class Scalar, class Bsrmv>
Kernel set_up_bsrmv(const RawProduct& p, bool by_rows, Scalar one, Bsrmv bsrmv) {
  const auto session = std::make_shared<Session>(p);
  const Blocks b = upload_blocks(*session, p, by_rows);
  cusparseMatDescr_t created = nullptr;
  check(cusparseCreateMatDescr(&created));
  const std::shared_ptr<cusparseMatDescr> kind(created, cusparseDestroyMatDescr);
  const auto run = [=] {
    const Scalar zero{};
    check(bsrmv(session->handle(), by_rows ? CUSPARSE_DIRECTION_ROW : CUSPARSE_DIRECTION_COLUMN,
                CUSPARSE_OPERATION_NON_TRANSPOSE, b.rows, b.cols, b.count, &one, kind.get(),
                static_cast<const Scalar*>(b.values), static_cast<const int*>(b.offsets),
                static_cast<const int*>(b.columns), p.block, static_cast<const Scalar*>(p.x), &zero,
                static_cast<Scalar*>(p.y)));
  };
  return {run, b.bytes, by_rows ? "bsrmv, blocks by rows" : "bsrmv, blocks by columns"};
}

Kernel set_up_bsrmv(const RawProduct& p, bool by_rows) {
  if (p.complex && p.single) return set_up_bsrmv(p, by_rows, cuComplex{1, 0}, cusparseCbsrmv);
  if (p.complex) return set_up_bsrmv(p, by_rows, cuDoubleComplex{1, 0}, cusparseZbsrmv);
  return p.single ? set_up_bsrmv(p, by_rows, 1.0F, cusparseSbsrmv) : set_up_bsrmv(p, by_rows, 1.0, cusparseDbsrmv);
}

}  // namespace

Setups cusparse_bsr(const RawProduct& product) {
  Setups setups;
  for (const bool by_rows : {true, false}) {
    for (const Layout layout : product.layouts())
      setups.emplace_back([=] { return set_up_generic_bsr(product, by_rows, layout); });
    if (product.vectors == 1 && !product.transposed)
      setups.emplace_back([=] { return set_up_bsrmv(product, by_rows); });
  }
  return setups;
}

Setups cusparse_csr(const RawProduct& product) { return csr_ways(product, false); }
Setups cusparse_plain(const RawProduct& product) { return csr_ways(product, true); }

Setups cusparse_sell([[maybe_unused]] const RawProduct& product) {
#if CUSPARSE_VERSION >= 12100
  return {[product] { return set_up_sell(product); }};
#else
  return {};
#endif
}

}  // namespace bench

#else

bench::Setups bench::cusparse_csr(const RawProduct& /*product*/) { return {}; }
bench::Setups bench::cusparse_plain(const RawProduct& /*product*/) { return {}; }
bench::Setups bench::cusparse_bsr(const RawProduct& /*product*/) { return {}; }
bench::Setups bench::cusparse_sell(const RawProduct& /*product*/) { return {}; }

#endif
