find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Everything but main, so that the tests can reach it.
add_library(bench STATIC machine.cpp operands.cpp peers/kokkos_blas.cpp peers/kokkos_kernels.cpp
  problems/mesh_problem.cpp problems/problem.cpp solve.cpp spmv.cpp)
nonzero_own_target(bench)
target_include_directories(bench PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench PUBLIC Nonzero::nonzero mesh)

nonzero_add_host_sources(bench bench_host
  check.cpp options.cpp peers/cublas.cpp peers/cusparse.cpp peers/mkl.cpp peers/textbook_cg.cpp
  report/convergence_svg.cpp report/json.cpp report/speed_svg.cpp report/svg.cpp report/terminal.cpp timing.cpp)
target_link_libraries(bench_host PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

add_executable(nonzero-bench main.cpp)
nonzero_own_target(nonzero-bench)
target_link_libraries(nonzero-bench PRIVATE bench)

add_executable(assembly-bench assembly.cpp)
nonzero_own_target(assembly-bench)
target_link_libraries(assembly-bench PRIVATE mesh)

if(TARGET Kokkos::kokkoskernels)
  target_compile_definitions(bench PRIVATE BENCH_HAS_KOKKOS_KERNELS)
  target_link_libraries(bench PRIVATE Kokkos::kokkoskernels)
endif()

if(NONZERO_CUDA)
  target_compile_definitions(bench_host PRIVATE BENCH_HAS_CUSPARSE)
  target_link_libraries(bench_host PRIVATE CUDA::cublas CUDA::cusparse CUDA::cudart)
  target_link_libraries(bench PRIVATE CUDA::cublas CUDA::cusparse CUDA::cudart)
elseif(NOT Kokkos_DEVICES MATCHES "HIP|SYCL")
  # MKL must use Kokkos' own threads: a second OpenMP runtime would fight them for the cores.
  set(MKL_INTERFACE lp64)
  if(NOT "OPENMP" IN_LIST Kokkos_DEVICES)
    set(MKL_THREADING sequential)
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    set(MKL_THREADING gnu_thread)
  endif()
  find_package(MKL CONFIG QUIET HINTS $ENV{MKLROOT})
  if(TARGET MKL::MKL)
    target_compile_definitions(bench_host PRIVATE BENCH_HAS_MKL)
    target_link_libraries(bench_host PRIVATE MKL::MKL)
    target_link_libraries(bench PRIVATE MKL::MKL)
  endif()
endif()
