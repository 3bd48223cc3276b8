#include <nonzero/formats/convert.hpp>

#include "multiply/make_subject.hpp"

namespace test {

/// Runs the kernels written for GPUs on whatever the default space is.
template <class Matrix>
struct AsOnGpu : Matrix {};

struct GpuKernel {
  template <class Column>
  static void run(const Device& exec, const nonzero::SellpMatrix<double>& A, const Column& product, nonzero::Op op) {
    if (op != nonzero::Op::none) return nonzero::detail::PaddedKernel::run(exec, A, product, op);
    multiply_padded_by_row(exec, A.view(), product);
  }
  template <class Column>
  static void run(const Device& exec, const nonzero::BsrMatrix<double>& A, const Column& product, nonzero::Op op) {
    if (op != nonzero::Op::none) return nonzero::detail::BsrKernel::run(exec, A, product, op);
    multiply_bsr_by_team(exec, A.view(), product);
  }
};

}  // namespace test

template <class Matrix>
struct nonzero::Multiply<test::AsOnGpu<Matrix>, test::Device> : nonzero::detail::ByColumn<test::GpuKernel> {};

namespace test {
namespace {

constexpr double any_fill = 1e9;

template <class Vector, class Make>
void add_formats(std::vector<Subject>& subjects, const std::string& type, Make crs, const std::vector<int>& blocks) {
  using namespace nonzero;
  const auto add = [&](const std::string& name, auto convert) {
    subjects.push_back(make_subject<Vector>(name + type, [=](const Model& model) { return convert(crs(model)); }));
  };
  add("Coo", [](const auto& A) { return to_coo(A); });
  add("Ell", [](const auto& A) { return to_ell(A, {any_fill}); });
  add("Sellp", [](const auto& A) { return to_sellp(A, {.slice_height = 5, .alignment = 3, .max_fill = any_fill}); });
  add("Hyb", [](const auto& A) { return to_hyb(A); });
  for (const int block : blocks) {
    add("Bsr" + std::to_string(block), [block](const auto& A) { return to_bsr(A, block, {any_fill}); });
    subjects.back().block = block;
  }
}

nonzero::CooMatrix<double> listed_backwards(const Model& model) {
  std::vector<int> rows, columns;
  Numbers values;
  for (auto e = model.entries.rbegin(); e != model.entries.rend(); ++e) {
    rows.push_back(e->row);
    columns.push_back(e->column);
    values.push_back(e->value);
  }
  return {model.rows, model.cols, to_view(rows), to_view(columns), to_scalars<double>(values)};
}

}  // namespace

std::vector<Subject> format_subjects() {
  using Sellp = AsOnGpu<nonzero::SellpMatrix<double>>;
  using Bsr = AsOnGpu<nonzero::BsrMatrix<double>>;
  std::vector<Subject> subjects = {
      make_subject<double>("CooUnsorted", listed_backwards),
      make_subject<double>("SellpAsOnGpu",
                           [](const Model& m) { return Sellp{to_sellp(to_matrix(m), {.max_fill = any_fill})}; }),
      make_subject<double>("Bsr4AsOnGpu", [](const Model& m) { return Bsr{to_bsr(to_matrix(m), 4, {any_fill})}; })};
  subjects.back().block = 4;
  add_formats<double>(subjects, "Double", to_matrix<double>, {1, 2, 3, 4, 5, 6, 17});
  add_formats<Kokkos::complex<double>>(subjects, "MixedComplexUnsigned",
                                       to_matrix<Kokkos::complex<float>, Device, unsigned, std::size_t>, {3});
  return subjects;
}

}  // namespace test
