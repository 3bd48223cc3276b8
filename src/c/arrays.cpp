#include "c/arrays.hpp"

#include <any>
#include <array>

#include "core/column_ranges.hpp"

namespace nonzero::c {

using namespace detail;

namespace {

using Host = Kokkos::DefaultHostExecutionSpace;

struct Vector : Object {
  std::any view;  // owns the elements
  nz_array elements{};
};

const char* name_of(nz_type type) {
  constexpr std::array names = {"float", "double", "32-bit integers", "64-bit integers"};
  return type >= 0 && type < std::ssize(names) ? names[type] : "no known type";
}

template <class T, class Buffer, class Space = typename Buffer::device_type>
Array<T, Space> at_least(const Exec& exec, Buffer& buffer, Index count) {
  if (length(buffer) / Index(sizeof(T)) < count) {
    detail::wait_for(exec);
    buffer = {};
    buffer = allocate<char, Space>("Nonzero::stage", count * Index(sizeof(T)));
  }
  return Array<T, Space>(reinterpret_cast<T*>(buffer.data()), count);
}

template <class T>
void copy_on_host(const Strided<T>& from, const Strided<T>& to) {
  constexpr Index part = 1 << 16;
  for_each("Nonzero::stage", Host(), divide_up(to.length, part), [&](Index p) {
    const Index first = p * part, end = smaller(first + part, to.length);
    if (from.stride == 1 && to.stride == 1) {
      std::copy(from.data + first, from.data + end, to.data + first);
    } else {
      for (Index i = first; i < end; ++i) to[i] = from[i];
    }
  });
  detail::wait_for(Host());
}

template <class T>
void copy_on_host(const Columns<T>& from, const Columns<T>& to) {
  for (Index k = 0; k < to.count; ++k) copy_on_host(from.column(k), to.column(k));
}

template <class T>
void copy_on_device(const Exec& exec, const Columns<T>& from, const Columns<T>& to) {
  for (Index k = 0; k < to.count; ++k) copy_vector(exec, from.column(k), to.column(k));
}

/// Either step may be negative.
template <class T>
Footprint memory_of(const Columns<T>& x) {
  Footprint all = footprint_of(x.column(x.column_step < 0 ? x.count - 1 : 0));
  all.columns = x.count;
  all.column_step = sizeof(T) * std::abs(x.column_step);
  return all;
}

}  // namespace

nz_array resolved(const Session& session, const char* name, const nz_array& array) {
  if (array.memory == NZ_VECTOR) return session.find<Vector>(name, array.data)->elements;
  if (array.memory != NZ_HOST && array.memory != NZ_DEVICE)
    refuse("the memory of ", name, " must be NZ_HOST or NZ_DEVICE");
  if (array.length < 0 && array.length != NZ_ANY_LENGTH)
    refuse("the length of ", name, " is negative (", array.length, ")");
  return array;
}

Array<Index, Exec> counting(const Exec& exec, Index count) {
  const auto numbers = allocate<Index, Exec>("Nonzero::list", count);
  for_each(
      "Nonzero::counting", exec, count, NONZERO_LAMBDA(Index i) { numbers(i) = i; });
  return numbers;
}

template <class T>
Argument<T>::Argument(const Session& session, const char* name, const nz_columns& columns, Index length,
                      const char* why)
    : exec_(session.exec) {
  const nz_array a = resolved(session, name, columns.first);
  const Index count = columns.count;
  const bool is_handle = columns.first.memory == NZ_VECTOR;
  if (count < 0 || count > largest_index<int>)
    refuse(name, " has ", count, " columns, but must have from 0 to ", largest_index<int>);
  if (count > 1 && is_handle) refuse("the columns of ", name, " cannot be a vector handle; give its nz_vector_data");
  if (a.type != type_of<T>) refuse(name, " holds ", name_of(a.type), ", but must hold ", name_of(type_of<T>));
  if (a.length != length && a.length != NZ_ANY_LENGTH)
    refuse(name, " has ", a.length, count == 1 ? " elements" : " rows", ", but needs ", length, " (", why, ")");
  if (length > 1 && a.stride == 0) refuse("the stride of ", name, " is 0");
  elements_ = {static_cast<T*>(const_cast<void*>(a.data)), length, count, length > 1 ? a.stride : 1,
               count > 1 && length > 0 && columns.step != NZ_ANY_LENGTH ? columns.step : length};
  host_ = a.memory == NZ_HOST;
  if (length == 0 || count == 0 || is_handle) return;
  required(name, elements_.data);
  if (count > 1 && overlap(footprint_of(elements_.column(0)), memory_of(columns_from(elements_, 1, count - 1))))
    refuse("the columns of ", name, " overlap in memory, with a stride of ", a.stride, " and a step of ", columns.step);
  if (host_ && !DeviceTraits<Host>::can_read(a.data)) refuse(name, " is said to be NZ_HOST, but is device memory");
  if (!host_ && !DeviceTraits<Exec>::can_read(a.data)) refuse(name, " is said to be NZ_DEVICE, but is host memory");
}

template <class T>
Array<T, Exec> Argument<T>::shared_or_copied(const Array<T, Exec>& room) const {
  const Strided<T> given = elements_.column(0);
  const Index n = given.length;
  if (!host_ && given.stride == 1) return Array<T, Exec>(given.data, n);
  const auto copy = length(room) == n && !overlap(footprint(room), footprint_of(given))
                        ? room
                        : allocate<T, Exec>("Nonzero::matrix", n);
  if (!host_ || on_host<Exec>) {
    copy_vector(exec_, given, Strided<T>{copy.data(), n});
  } else {
    const auto gapless = allocate<T, Host>("Nonzero::packed", given.stride == 1 ? 0 : n);
    copy_on_host(given, Strided<T>{gapless.data(), length(gapless)});
    detail::copy_view(exec_, copy, Array<const T, Host>(given.stride == 1 ? given.data : gapless.data(), n));
    detail::wait_for(exec_);  // before `gapless` goes
  }
  detail::wait_for(exec_);
  return copy;
}

template <class T>
Array<T, Exec> Argument<T>::staged(Stage& stage, bool needs_values) const {
  const Index n = elements_.rows * elements_.count;
  if (is_usable()) return Array<T, Exec>(elements_.data, n);
  const auto device = at_least<T>(exec_, stage.device, n);
  if (!host_ || on_host<Exec>) {
    if (needs_values) copy_on_device(exec_, elements_, packed(device.data()));
  } else if (const auto pinned = at_least<T>(exec_, stage.pinned, n); needs_values) {
    copy_on_host(elements_, packed(pinned.data()));
    detail::copy_view(exec_, device, pinned);
  }
  return device;
}

template <class T>
void Argument<T>::unstage(Stage& stage) const {
  const Index n = elements_.rows * elements_.count;
  if (is_usable()) return release();
  const auto device = at_least<T>(exec_, stage.device, n);
  if (!host_ || on_host<Exec>) {
    copy_on_device(exec_, packed(device.data()), elements_);
    return release();
  }
  const auto pinned = at_least<T>(exec_, stage.pinned, n);
  detail::copy_view(exec_, pinned, device);
  detail::wait_for(exec_);
  copy_on_host(packed(pinned.data()), elements_);
}

template <class T>
void Argument<T>::release() const {
  if (host_) detail::wait_for(exec_);
}

template <class T>
bool Argument<T>::overlaps(const Argument& other) const {
  return overlap(memory_of(elements_), memory_of(other.elements_));
}

template class Argument<float>;
template class Argument<double>;
template class Argument<std::int32_t>;
template class Argument<std::int64_t>;

}  // namespace nonzero::c

using namespace nonzero;
using namespace nonzero::c;

nz_array nz_array_s(const float* data, int64_t length, nz_memory memory) { return {data, length, 1, NZ_FLOAT, memory}; }
nz_array nz_array_d(const double* data, int64_t length, nz_memory memory) {
  return {data, length, 1, NZ_DOUBLE, memory};
}
nz_array nz_array_of(const nz_vector* v) { return {v, 0, 1, NZ_DOUBLE, NZ_VECTOR}; }

nz_columns nz_columns_s(const float* data, int64_t rows, int64_t count, nz_memory memory) {
  return {nz_array_s(data, rows, memory), count, rows};
}
nz_columns nz_columns_d(const double* data, int64_t rows, int64_t count, nz_memory memory) {
  return {nz_array_d(data, rows, memory), count, rows};
}

nz_status nz_vector_create(nz_vector** v, nz_type type, int64_t length) {
  return call("nz_vector_create", [&](Session& session) {
    nz_vector*& handle = required("v", v);
    if (length < 0) refuse("length is negative (", length, ")");
    with_scalar(type, [&]<class Scalar>(Scalar) {
      const auto zeros = filled<Scalar, Exec>(session.exec, "Nonzero::vector", length);
      const auto vector = std::make_shared<Vector>();
      vector->view = zeros;
      vector->elements = {zeros.data(), length, 1, type, NZ_DEVICE};
      detail::wait_for(session.exec);
      handle = session.add<nz_vector>(vector);
    });
  });
}

nz_status nz_vector_data(const nz_vector* v, void** data) {
  return call("nz_vector_data", [&](Session& session) {
    required("data", data) = const_cast<void*>(session.find<Vector>("v", v)->elements.data);
  });
}

nz_status nz_vector_destroy(nz_vector* v) {
  return call("nz_vector_destroy", [&](Session& session) { session.destroy<Vector>("v", v); });
}

nz_status nz_copy(nz_array from, nz_array to) {
  return call("nz_copy", [&](Session& session) {
    const nz_array given = resolved(session, "from", from);
    const Index count = given.length != NZ_ANY_LENGTH ? given.length : resolved(session, "to", to).length;
    if (count == NZ_ANY_LENGTH) refuse("neither from nor to has a length");
    with_scalar(given.type, [&]<class Scalar>(Scalar) {
      const Argument<Scalar> source(session, "from", from, count, "its own");
      const Argument<Scalar> target(session, "to", to, count, "as many as are copied");
      if (source.overlaps(target)) refuse("from and to overlap in memory");
      detail::copy_view(session.exec, target.staged(session.output, false), source.staged(session.input));
      target.unstage(session.output);
      source.release();
    });
  });
}
