// The C interface inside an application that has started Kokkos, where Kokkos Tools can watch it.
#include <nonzero.h>
#include <thread>

#include "support/events.hpp"
#include "support/solving.hpp"

namespace test {
namespace {

class CInterface : public testing::Test {
 protected:
  void SetUp() override { ASSERT_EQ(nz_initialize(), NZ_SUCCESS) << nz_last_error(); }
  void TearDown() override {
    EXPECT_EQ(nz_finalize(), NZ_SUCCESS);
    EXPECT_TRUE(Kokkos::is_initialized());
  }

  static nz_matrix* wrapped(const nonzero::CrsMatrix<double>& A) {
    nz_matrix* handle = nullptr;
    EXPECT_EQ(nz_matrix_from_csr_d(&handle, A.rows(), A.cols(), A.row_offsets().data(), A.columns().data(),
                                   A.values().data(), 0, NZ_DEVICE),
              NZ_SUCCESS)
        << nz_last_error();
    return handle;
  }

  static Numbers product(const nz_matrix* A) {
    const Vector x = to_scalars<double>({1, 2, 3}), y("y", 3);
    Kokkos::fence();
    EXPECT_EQ(nz_multiply_d(A, NZ_OP_NONE, 1, x.data(), 0, y.data(), NZ_DEVICE), NZ_SUCCESS) << nz_last_error();
    EXPECT_EQ(nz_synchronize(), NZ_SUCCESS);
    return to_numbers(y);
  }
};

TEST_F(CInterface, MultipliesAndSolvesFirstInsideARegionOrOnAPlainThread) {
  constexpr int n = 20000;
  std::vector<int> indices(n + 1);
  std::iota(indices.begin(), indices.end(), 0);
  const std::vector<double> ones(n, 1), b(indices.begin(), indices.end() - 1);
  for (const bool plain_thread : {false, true}) {
    nz_matrix* A = nullptr;
    ASSERT_EQ(nz_matrix_from_csr_d(&A, n, n, indices.data(), indices.data(), ones.data(), 0, NZ_HOST), NZ_SUCCESS);
    const auto check = [&] {
      std::vector<double> y(n), x(n);
      nz_solver* cg = nullptr;
      nz_result result{};
      EXPECT_EQ(nz_multiply_d(A, NZ_OP_NONE, 1, b.data(), 0, y.data(), NZ_HOST), NZ_SUCCESS) << nz_last_error();
      EXPECT_EQ(nz_solver_create(&cg, A, "cg", "jacobi"), NZ_SUCCESS);
      EXPECT_EQ(nz_solve_d(cg, b.data(), x.data(), NZ_HOST, &result), NZ_SUCCESS) << nz_last_error();
      EXPECT_TRUE(y == b && x == b);
    };
    if (plain_thread) {
      std::thread(check).join();
    } else {
#ifdef _OPENMP
#pragma omp parallel num_threads(2)
#pragma omp master
      {
        const int levels = omp_get_max_active_levels();
        check();
        EXPECT_EQ(omp_get_max_active_levels(), levels);
      }
#endif
    }
    check();
  }
}

TEST_F(CInterface, SetsMultigridUpOnAPlainThread) {
  const auto A = nonzero::gallery::laplace2d<double>(40);
  const std::vector<double> ones(A.rows(), 1);
  std::vector<double> b(A.rows()), x(A.rows());
  const nz_matrix* const handle = wrapped(A);
  nz_solver* cg = nullptr;
  nz_result result{};
  ASSERT_EQ(nz_multiply_d(handle, NZ_OP_NONE, 1, ones.data(), 0, b.data(), NZ_HOST), NZ_SUCCESS);
  std::thread([&] {
    EXPECT_EQ(nz_solver_create(&cg, handle, "cg", "amg"), NZ_SUCCESS) << nz_last_error();
    EXPECT_EQ(nz_solve_d(cg, b.data(), x.data(), NZ_HOST, &result), NZ_SUCCESS) << nz_last_error();
  }).join();
  EXPECT_LE(result.iterations, 20);
  for (const double value : x) ASSERT_NEAR(value, 1, 1e-5);
}

TEST_F(CInterface, TakesIlusShift) {
  const auto A = to_matrix(dense({{1, -1}, {-1, 1}}));
  const std::vector<double> b = {1, -1};
  std::vector<double> x(2);
  nz_solver* cg = nullptr;
  nz_result result{};
  EXPECT_EQ(nz_solver_create(&cg, wrapped(A), "cg", "ilu"), NZ_SUCCESS);
  EXPECT_EQ(nz_solver_set(cg, "shift", -1), NZ_INVALID_ARGUMENT);
  EXPECT_EQ(nz_solve_d(cg, b.data(), x.data(), NZ_HOST, &result), NZ_SUCCESS) << nz_last_error();
  EXPECT_NEAR(x[0] - x[1], 1, 1e-8);
  EXPECT_EQ(nz_solver_set(cg, "shift", 0), NZ_SUCCESS);
  EXPECT_EQ(nz_solve_d(cg, b.data(), x.data(), NZ_HOST, &result), NZ_INVALID_ARGUMENT);
}

TEST_F(CInterface, AllocatesNothingAndCopiesNoMatrixInAThousandProducts) {
  const auto host = nonzero::gallery::laplace2d<double, Host>(20);
  const int n = host.rows();
  nz_matrix* A = nullptr;
  nz_vector *u = nullptr, *v = nullptr;
  std::vector<double> x(n, 1), y(n);
  ASSERT_EQ(nz_matrix_from_csr_d(&A, n, n, host.row_offsets().data(), host.columns().data(), host.values().data(), 0,
                                 NZ_HOST),
            NZ_SUCCESS);
  ASSERT_EQ(nz_vector_create(&u, NZ_DOUBLE, n) + nz_vector_create(&v, NZ_DOUBLE, n), NZ_SUCCESS);
  const auto on_handles = [&] { return nz_multiply(A, NZ_OP_NONE, 1, nz_array_of(u), 0, nz_array_of(v)); };
  const auto on_host = [&] { return nz_multiply_d(A, NZ_OP_NONE, 1, x.data(), 0, y.data(), NZ_HOST); };
  for (const bool tuned : {false, true}) {
    ASSERT_EQ((tuned ? nz_matrix_tune(A, nullptr) : 0) + on_handles() + on_host(), NZ_SUCCESS);
    const Events events;
    for (int i = 0; i < 1000; ++i) ASSERT_EQ(on_handles(), NZ_SUCCESS);
    EXPECT_EQ(events.copied_bytes, 0);
    for (int i = 0; i < 1000; ++i) ASSERT_EQ(on_host(), NZ_SUCCESS);
    EXPECT_EQ(events.copied_bytes, nonzero::detail::on_host<Device> ? 0 : 1000 * 2 * 8 * n);
    EXPECT_EQ(events.count("Nonzero::multiply"), 2000);
    EXPECT_EQ(events.allocations, 0);
  }
  EXPECT_EQ(y[0], 2);
}

TEST_F(CInterface, WrapsDeviceArraysAndConvertsOnlyIndicesFromOne) {
  const auto A = to_matrix(tridiagonal());
  const auto rows = to_view<int>({0, 0, 1, 1, 1, 2, 2});
  const auto offsets = to_view<std::int64_t>({1, 3, 6, 8});
  const auto columns = to_view<int>({1, 2, 1, 2, 3, 2, 3});
  nz_matrix *csr = nullptr, *coo = nullptr, *from_one = nullptr;
  {
    const Events events;
    csr = wrapped(A);
    ASSERT_EQ(nz_matrix_from_coo_d(&coo, 3, 3, 7, rows.data(), A.columns().data(), A.values().data(), 0, NZ_DEVICE),
              NZ_SUCCESS);
    EXPECT_EQ(events.bytes, 0);
  }
  ASSERT_EQ(nz_matrix_from_csr64_d(&from_one, 3, 3, offsets.data(), columns.data(), A.values().data(), 1, NZ_DEVICE),
            NZ_SUCCESS);
  nonzero::axpby(0, A.values(), 2, A.values());
  for (const nz_matrix* handle : {csr, coo, from_one}) EXPECT_EQ(product(handle), Numbers({0, 0, 8}));
  EXPECT_EQ(to_list(columns)[0], 1);
}

TEST_F(CInterface, ReleasesOpenHandlesAndStartsAgain) {
  nz_vector* v = nullptr;
  const Events events;
  ASSERT_EQ(nz_vector_create(&v, NZ_DOUBLE, 1000), NZ_SUCCESS);
  EXPECT_GE(events.bytes, 8000);
  ASSERT_EQ(nz_finalize(), NZ_SUCCESS);
  EXPECT_EQ(events.bytes, 0);
  EXPECT_EQ(nz_initialize_with(-1, 12345, nullptr), NZ_INVALID_ARGUMENT);
  ASSERT_EQ(nz_initialize(), NZ_SUCCESS);
  EXPECT_EQ(nz_vector_destroy(v), NZ_INVALID_HANDLE);
}

TEST_F(CInterface, TakesAStream) {
#if defined(KOKKOS_ENABLE_CUDA) || defined(KOKKOS_ENABLE_HIP)
  const OtherInstance<Device> other;
  const auto A = to_matrix(tridiagonal());
  ASSERT_EQ(nz_finalize() + nz_initialize_with(-1, 0, other.stream.get()), NZ_SUCCESS);
  EXPECT_EQ(product(wrapped(A)), Numbers({0, 0, 4}));
  ASSERT_EQ(nz_finalize() + nz_initialize(), NZ_SUCCESS);  // before the stream goes
#else
  GTEST_SKIP() << "needs CUDA or HIP";
#endif
}

TEST_F(CInterface, KnowsHostMemoryFromTheDevicesAndGoesOnWhenThatRunsOut) {
  if (nonzero::detail::on_host<Device>) GTEST_SKIP() << "needs a GPU";
  const auto A = to_matrix(tridiagonal());
  const nz_matrix* const handle = wrapped(A);
  std::vector<double> host(3);
  const Vector device("device", 3);
  for (const nz_memory memory : {NZ_HOST, NZ_DEVICE}) {
    EXPECT_EQ(nz_multiply_d(handle, NZ_OP_NONE, 1, host.data(), 0, device.data(), memory), NZ_INVALID_ARGUMENT);
    EXPECT_TRUE(contains(nz_last_error(), {memory == NZ_HOST ? "y is said to be" : "x is said to be"}));
  }
  nz_vector* v = nullptr;
  EXPECT_EQ(nz_vector_create(&v, NZ_DOUBLE, std::int64_t{1} << 36), NZ_OUT_OF_MEMORY);
  EXPECT_EQ(product(handle), Numbers({0, 0, 4}));
}

TEST(CInterfaceDeathTest, SurvivesTheApplicationEndingKokkosFirst) {
  const auto end_kokkos_first = [] {
    nz_vector* v = nullptr;
    const bool created = nz_initialize() == NZ_SUCCESS && nz_vector_create(&v, NZ_DOUBLE, 3) == NZ_SUCCESS;
    Kokkos::finalize();
    std::exit(created && nz_vector_destroy(v) == NZ_NOT_INITIALIZED ? 0 : 1);
  };
  EXPECT_EXIT(end_kokkos_first(), testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace test
