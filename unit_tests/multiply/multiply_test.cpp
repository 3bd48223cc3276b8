// What multiply does around its kernels: checks, dispatch and plans.
#include <nonzero/multiply/multiply.hpp>
#include <thread>

#include "support/events.hpp"
#include "support/expect.hpp"
#include "support/views.hpp"

namespace test {

/// A matrix type of a user's, with a backend of its own.
struct Identity {
  using scalar_type = double;
  using execution_space = Device;
  int size;
  int rows() const { return size; }
  int cols() const { return size; }
};

}  // namespace test

template <class Exec>
struct nonzero::Multiply<test::Identity, Exec> {
  template <class X, class Y>
  static void apply(const Exec& exec, double /*alpha*/, const test::Identity& /*A*/, const X& x, double /*beta*/,
                    const Y& y, Op /*op*/) {
    Kokkos::deep_copy(exec, y, x);
  }
};

namespace test {
namespace {

using nonzero::multiply;
using nonzero::Op;
using Vector = Kokkos::View<double*>;
using List = std::vector<double>;

#ifdef KOKKOS_ENABLE_CUDA
constexpr bool on_cuda = true;
#else
constexpr bool on_cuda = false;
#endif

TEST(Multiply, NamesAWrongExtentAndLeavesYAlone) {
  const auto R = to_matrix(dense({{1, 0, 2}, {0, 3, 4}}));
  const Vector two = to_view<double>({5, 6}), three("three", 3), four("four", 4);
  EXPECT_TRUE(refuses([&] { multiply(R, four, two); }, {"multiply", "x has length 4", "3 columns"}));
  EXPECT_TRUE(refuses([&] { multiply(R, three, four); }, {"y has length 4", "2 rows"}));
  EXPECT_TRUE(refuses([&] { multiply(R, three, two, Op::transpose); }, {"x has length 3", "transpose"}));
  EXPECT_TRUE(refuses([&] { multiply(R, three, two, Op(7)); }, {"op is 7"}));
  const Kokkos::View<double**> x("x", 3, 2), y("y", 2, 3);
  EXPECT_TRUE(refuses([&] { multiply(R, x, y); }, {"x has 2 columns", "y has 3"}));
  EXPECT_EQ(to_list(two), List({5, 6}));
}

TEST(Multiply, RefusesOverlappingVectors) {
  const auto T = to_matrix(tridiagonal());
  const Vector both = to_view<double>({1, 2, 3, 4, 5});
  const Vector x(both.data(), 3), y(both.data() + 2, 3);
  EXPECT_TRUE(refuses([&] { multiply(T, x, x); }, {"overlap"}));
  EXPECT_TRUE(refuses([&] { multiply(T, x, y); }, {"overlap"}));
  EXPECT_EQ(to_list(both), List({1, 2, 3, 4, 5}));
}

TEST(Multiply, TakesInterleavedColumnsOfOneArray) {
  const Vector storage = to_view<double>({1, 9, 2, 9, 3, 9});
  const Kokkos::View<double**, Kokkos::LayoutRight> pair(storage.data(), 3, 2);
  multiply(to_matrix(tridiagonal()), Kokkos::subview(pair, Kokkos::ALL(), 0), Kokkos::subview(pair, Kokkos::ALL(), 1));
  EXPECT_EQ(to_list(storage), List({1, 0, 2, 0, 3, 4}));
}

TEST(Multiply, SeesValuesChangedInPlace) {
  const auto T = to_matrix(tridiagonal());
  const Vector x = to_view<double>({1, 2, 3}), y("y", 3);
  multiply(T, x, y);
  Kokkos::deep_copy(T.values(), to_view<double>({4, -2, -2, 4, -2, -2, 4}));
  multiply(T, x, y);
  EXPECT_EQ(to_list(y), List({0, 0, 8}));
}

TEST(MultiplyAdd, WritesAThirdVectorOrYItself) {
  const auto T = to_matrix(tridiagonal());
  const Vector x = to_view<double>({1, 2, 3}), y = to_view<double>({10, 20, 30}), b("b", 3);
  nonzero::multiply_add(T, x, y, b);
  EXPECT_EQ(to_list(b), List({10, 20, 34}));
  EXPECT_EQ(to_list(y), List({10, 20, 30}));
  nonzero::multiply_add(T, x, x, b);
  nonzero::multiply_add(T, x, b, b);
  EXPECT_EQ(to_list(b), List({1, 2, 11}));
  EXPECT_TRUE(refuses([&] { nonzero::multiply_add(T, b, y, b); }, {"multiply_add", "x and b overlap"}));
  EXPECT_TRUE(refuses([&] { nonzero::multiply_add(T, x, Vector("y", 2), b); }, {"y is 2 x 1"}));
  EXPECT_EQ(to_list(b), List({1, 2, 11}));
}

TEST(Multiply, SumsInTheWiderType) {
  const Vector y("y", 1);
  multiply(to_matrix<float>(dense({{1, 1}})), to_view<double>({1, 1e-12}), y);
  EXPECT_EQ(to_list(y), List{1 + 1e-12});
}

TEST(Multiply, TakesADefaultConstructedMatrix) {
  EXPECT_NO_THROW(multiply(nonzero::CrsMatrix<double>(), Vector(), Vector()));
  EXPECT_TRUE(refuses([] { multiply(nonzero::CrsMatrix<double>(), Vector("x", 1), Vector()); }, {"0 columns"}));
}

TEST(Multiply, IsServedByCusparseOnCudaAndByThePortableKernelElsewhere) {
  const auto T = to_matrix(tridiagonal());
  const Events events;
  multiply(T, Vector("x", 3), Vector("y", 3));
  EXPECT_EQ(events.count("Nonzero::multiply::cusparse"), on_cuda ? 1 : 0);
  EXPECT_EQ(events.count("Nonzero::multiply::crs"), on_cuda ? 0 : 1);
}

TEST(Multiply, IsServedByThePortableKernelWhereCusparseCannot) {
  const Vector x("x", 3), y("y", 4);
  const Events events;
  multiply(to_matrix(tridiagonal()), x, Vector(y.data() + 1, 3));
  multiply(to_matrix<float>(tridiagonal()), x, Vector(y.data(), 3));
  multiply(to_matrix<double, Device, int, std::int64_t>(tridiagonal()), x, Vector(y.data(), 3));
  EXPECT_EQ(events.count("Nonzero::multiply::cusparse"), 0);
  EXPECT_EQ(events.count("Nonzero::multiply::crs"), 3);
}

TEST(Multiply, KeepsRepeatedColumnsFromCusparse) {
  if (!on_cuda) GTEST_SKIP() << "needs CUDA";
  for (const bool repeats : {true, false}) {
    const auto checked = to_matrix({2, 3, {{0, 2, 1}, {0, 0, 1}, {0, repeats ? 2 : 1, 1}, {1, 1, 5}}});
    const nonzero::CrsMatrix<double> A(nonzero::unchecked, 2, 3, checked.row_offsets(), checked.columns(),
                                       checked.values());
    const Vector x = to_view<double>({1, 10, 100}), y("y", 2);
    const Events events;
    multiply(A, x, y);
    EXPECT_EQ(events.count("Nonzero::multiply::cusparse"), repeats ? 0 : 1);
    EXPECT_EQ(to_list(y), List({repeats ? 201.0 : 111.0, 50}));
  }
}

TEST(Multiply, IsServedByAUsersSpecialization) {
  const Vector y("y", 2);
  multiply(Identity{2}, to_view<double>({3, 4}), y);
  EXPECT_EQ(to_list(y), List({3, 4}));
}

TEST(Multiply, PlansCusparseTransposesWhenAskedDirectly) {
#ifdef KOKKOS_ENABLE_CUDA
  using Complex = Kokkos::complex<double>;
  const auto A = to_matrix<Complex>(dense({{1, 0, {0, 2}}, {0, 3, 4}}));
  const auto x = to_scalars<Complex>({1, 2}), y = to_scalars<Complex>({0, 0, 0});
  const nonzero::detail::Product<Complex> product{1, 0, x.data(), y.data()};
  nonzero::detail::CusparseKernel::call(Device(), A, product, Op::transpose);
  EXPECT_EQ(to_numbers(y), Numbers({1, 6, {8, 2}}));
  nonzero::detail::CusparseKernel::call(Device(), A, product, Op::conjugate_transpose);
  EXPECT_EQ(to_numbers(y), Numbers({1, 6, {8, -2}}));
#else
  GTEST_SKIP() << "needs CUDA";
#endif
}

TEST(Multiply, SharesOneRowOfAMillionEntriesAmongItsParts) {
  const std::vector<int> offsets = {0, 1, 1000001, 1000002};
  const auto plan = nonzero::detail::plan_crs<double>(Device(), to_view(offsets).data(), 3, offsets.back(), 125001);
  const auto cuts = to_list(plan.cuts);
  ASSERT_EQ(plan.parts(), 8);
  for (int p = 0; p < 8; ++p) EXPECT_NEAR(static_cast<double>(cuts[p + 1].entry - cuts[p].entry), 125000, 5);
}

TEST(Multiply, RunsFromSeveralThreadsOnTheirOwnInstances) {
  if (nonzero::detail::on_host<Device>) GTEST_SKIP() << "needs a space with independent instances";
  const Model model = random_model(3, false);
  const auto A = to_matrix(model);
  std::vector<OtherInstance<Device>> instances(4);
  std::vector<Vector> x, y;
  for (unsigned t = 0; t < 4; ++t) {
    x.push_back(to_scalars<double>(random_numbers(model.cols, t, false)));
    y.push_back(to_scalars<double>(Numbers(model.rows)));
  }
  std::vector<std::thread> threads;
  for (unsigned t = 0; t < 4; ++t) {
    threads.emplace_back([&, t] {
      for (int i = 0; i < 100; ++i) multiply(instances[t].exec, 1, A, x[t], 1, y[t]);
      instances[t].exec.fence();
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (unsigned t = 0; t < 4; ++t) {
    EXPECT_EQ(to_numbers(y[t]), reference_product(100, model, to_numbers(x[t]), 0, Numbers(model.rows)));
  }
}

[[noreturn]] void outlive_kokkos() {
  {
    nonzero::CrsMatrix<double> wrapped;
    {
      const auto T = to_matrix(tridiagonal());
      wrapped = {3, 3, 7, T.row_offsets().data(), T.columns().data(), T.values().data()};
      multiply(wrapped, Vector("x", 3), Vector("y", 3));
      Kokkos::fence();
    }
    Kokkos::finalize();
  }
  std::exit(0);
}

TEST(MultiplyDeathTest, AUsedMatrixOverRawMemoryMayOutliveKokkos) {
  EXPECT_EXIT(outlive_kokkos(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace test
