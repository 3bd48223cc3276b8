// Between the tests' plain lists and Kokkos.
#pragma once

#include <nonzero/formats/crs_matrix.hpp>
#include <numeric>

#include "support/model.hpp"

namespace test {

using Device = Kokkos::DefaultExecutionSpace;
using Host = Kokkos::DefaultHostExecutionSpace;

template <class T, class Space = Device>
Kokkos::View<T*, Space> to_view(const std::vector<T>& list) {
  Kokkos::View<T*, Space> view(Kokkos::view_alloc(Kokkos::WithoutInitializing, "test::view"), list.size());
  Kokkos::deep_copy(view, Kokkos::View<const T*, Kokkos::HostSpace>(list.data(), list.size()));
  return view;
}

/// Of a contiguous View.
template <class View>
std::vector<typename View::non_const_value_type> to_list(const View& view) {
  using T = typename View::non_const_value_type;
  std::vector<T> list(view.size());
  Kokkos::deep_copy(Kokkos::View<T*, Kokkos::HostSpace>(list.data(), list.size()),
                    Kokkos::View<const T*, typename View::memory_space>(view.data(), view.size()));
  return list;
}

template <class Scalar, class Space = Device>
Kokkos::View<Scalar*, Space> to_scalars(const Numbers& numbers) {
  std::vector<Scalar> list;
  for (const Number& n : numbers) list.push_back(nonzero::detail::make_scalar<Scalar>(n.real(), n.imag()));
  return to_view<Scalar, Space>(list);
}

template <class View>
Numbers to_numbers(const View& view) {
  Numbers numbers;
  for (const auto& s : to_list(view))
    numbers.emplace_back(nonzero::detail::real_part(s), nonzero::detail::imaginary_part(s));
  return numbers;
}

/// Of a View of rank 2, with no gaps.
template <class View>
std::vector<Numbers> columns_of(const View& view) {
  const Numbers all = to_numbers(view);
  std::vector<Numbers> columns(view.extent(1), Numbers(view.extent(0)));
  for (std::size_t k = 0; k < columns.size(); ++k) {
    for (std::size_t i = 0; i < columns[k].size(); ++i) columns[k][i] = all[i * view.stride(0) + k * view.stride(1)];
  }
  return columns;
}

/// Keeps the order of each row's entries, and their repeats.
template <class Scalar = double, class Space = Device, class Ordinal = int, class Offset = Ordinal>
nonzero::CrsMatrix<Scalar, Space, Ordinal, Offset> to_matrix(const Model& model) {
  std::vector<Offset> offsets(model.rows + 1);
  for (const Entry& e : model.entries) ++offsets[e.row + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Offset> next = offsets;
  std::vector<Ordinal> columns(model.entries.size());
  Numbers values(model.entries.size());
  for (const Entry& e : model.entries) {
    columns[next[e.row]] = e.column;
    values[next[e.row]++] = e.value;
  }
  return {model.rows, model.cols, to_view<Offset, Space>(offsets), to_view<Ordinal, Space>(columns),
          to_scalars<Scalar, Space>(values)};
}

template <class Matrix>
Model to_model(const Matrix& A) {
  const auto offsets = to_list(A.row_offsets());
  const auto columns = to_list(A.columns());
  const Numbers values = to_numbers(A.values());
  Model model{static_cast<int>(A.rows()), static_cast<int>(A.cols())};
  for (int i = 0; i < model.rows; ++i) {
    for (auto e = offsets[i]; e < offsets[i + 1]; ++e)
      model.entries.push_back({i, static_cast<int>(columns[e]), values[e]});
  }
  return model;
}

/// An instance other than the default one, where the space has such.
template <class Exec>
struct OtherInstance {
  Exec exec;
};

#ifdef KOKKOS_ENABLE_CUDA
template <>
struct OtherInstance<Kokkos::Cuda> {
  static cudaStream_t make_stream() {
    cudaStream_t created = nullptr;
    if (cudaStreamCreateWithFlags(&created, cudaStreamNonBlocking) != cudaSuccess)
      throw std::runtime_error("no stream");
    return created;
  }
  std::shared_ptr<CUstream_st> stream{make_stream(), cudaStreamDestroy};
  Kokkos::Cuda exec{stream.get()};
};
#elif defined(KOKKOS_ENABLE_HIP)
template <>
struct OtherInstance<Kokkos::HIP> {
  static hipStream_t make_stream() {
    hipStream_t created = nullptr;
    if (hipStreamCreateWithFlags(&created, hipStreamNonBlocking) != hipSuccess) throw std::runtime_error("no stream");
    return created;
  }
  std::shared_ptr<ihipStream_t> stream{make_stream(), [](hipStream_t own) { std::ignore = hipStreamDestroy(own); }};
  Kokkos::HIP exec{stream.get()};
};
#elif defined(KOKKOS_ENABLE_SYCL)
template <>
struct OtherInstance<Device> {
  static sycl::queue make_queue() {
    const sycl::queue usual = Device().sycl_queue();
    return {usual.get_context(), usual.get_device(), sycl::property::queue::in_order()};
  }
  Device exec{make_queue()};
};
#endif

}  // namespace test
