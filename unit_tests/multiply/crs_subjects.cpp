#include "multiply/make_subject.hpp"

namespace test {

/// Runs the kernel written for GPUs on whatever the default space is.
struct CrsByTeam : nonzero::CrsMatrix<double> {};

struct TeamKernel {
  template <class Column>
  static void run(const Device& exec, const nonzero::CrsMatrix<double>& A, const Column& product, nonzero::Op op) {
    using namespace nonzero::detail;
    if (op != nonzero::Op::none) return CrsKernel::run(exec, A, product, op);
    multiply_crs<Device, true>(exec, arrays_of(A), product, plans_of(A));
  }
};

}  // namespace test

template <>
struct nonzero::Multiply<test::CrsByTeam, test::Device> : nonzero::detail::ByColumn<test::TeamKernel> {};

namespace test {

std::vector<Subject> crs_subjects() {
  using ComplexFloat = Kokkos::complex<float>;
  using ComplexDouble = Kokkos::complex<double>;
  return {
      make_subject<double>("CrsDouble", to_matrix<double>),
      make_subject<float>("CrsFloatUnsigned", to_matrix<float, Device, unsigned>),
      make_subject<ComplexDouble>("CrsComplexDouble64", to_matrix<ComplexDouble, Device, std::int64_t>),
      make_subject<ComplexFloat>("CrsComplexFloat", to_matrix<ComplexFloat, Device::device_type>),
      make_subject<double>("CrsFloatWithDoubleVectorsOffsets64", to_matrix<float, Device, int, std::size_t>),
      make_subject<ComplexDouble>("CrsRealWithComplexVectorsOnHost", to_matrix<double, Host>),
      make_subject<double>("CrsByTeam", [](const Model& model) { return CrsByTeam{to_matrix(model)}; }),
  };
}

}  // namespace test
