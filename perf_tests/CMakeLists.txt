find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)

# Everything but main, so that the tests can reach it. Only what needs Kokkos is compiled with it.
add_library(bench STATIC commands.cpp distributed.cpp incidences.cpp machine.cpp modes.cpp operands.cpp
  peers/kokkos_blas.cpp peers/kokkos_kernels.cpp problems/problem.cpp problems/spread.cpp solve.cpp spmv.cpp)
nonzero_own_target(bench)
set_target_properties(bench PROPERTIES POSITION_INDEPENDENT_CODE ON)  # so that the modules see the same MPI objects
target_include_directories(bench PUBLIC . PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench PUBLIC Nonzero::nonzero mesh_geometry)

nonzero_add_host_sources(bench bench_host
  check.cpp peers/cublas.cpp peers/cusparse.cpp peers/mkl.cpp peers/textbook_cg.cpp problems/edge_system.cpp
  problems/mesh_system.cpp problems/node_graph.cpp problems/rows.cpp problems/share.cpp stopwatch.cpp world.cpp)
target_include_directories(bench_host PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_compile_options(bench_host PRIVATE $<$<CONFIG:Release>:-O2>)

# Nothing in these is timed or grows with the problem, so optimizing them would only make the build longer.
nonzero_add_host_sources(bench bench_untimed
  machine_check.cpp options.cpp outputs.cpp peers/modules.cpp problems/description.cpp program.cpp
  report/convergence_svg.cpp report/json.cpp report/speed_svg.cpp report/svg.cpp report/terminal.cpp solve_timing.cpp table_flags.cpp timing.cpp)
target_compile_options(bench_untimed PRIVATE -O0)
target_include_directories(bench_untimed PRIVATE ${PROJECT_SOURCE_DIR}/examples ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(bench_untimed PRIVATE CLI11::CLI11 nlohmann_json::nlohmann_json)

nonzero_compile_as_one(NONZERO_JOIN_TESTS bench bench_host bench_untimed)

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
  if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
    target_sources(nonzero-bench PRIVATE huge_pages.cpp)
  endif()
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

if(TARGET Nonzero::mpi)
  target_link_libraries(bench PRIVATE Nonzero::mpi)
  target_link_libraries(bench_host PRIVATE MPI::MPI_CXX)
  target_compile_definitions(bench PRIVATE BENCH_HAS_MPI)
  target_compile_definitions(bench_host PRIVATE BENCH_HAS_MPI)
endif()

# The peers that peers/modules.cpp loads. The sanitizers cannot load them in that way.
set(modules "")
function(bench_add_module peer)
  add_library(nonzero-${peer} MODULE)
  nonzero_own_target(nonzero-${peer})
  nonzero_add_host_sources(nonzero-${peer} bench_${peer} peers/${peer}.cpp)
  target_compile_options(bench_${peer} PRIVATE $<$<CONFIG:Release>:-O1>)  # the work is all in the peer's library
  target_link_libraries(bench_${peer} PRIVATE ${ARGN})
  target_link_libraries(nonzero-${peer} PRIVATE ${ARGN})
  add_dependencies(nonzero-bench nonzero-${peer})
  install(TARGETS nonzero-${peer} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR})
  set(modules "${modules} ${peer}" PARENT_SCOPE)
endfunction()

# Sets `libraries` if the hypre found has int and double, runs where Kokkos does, and needs no MPI that we lack.
function(bench_find_hypre libraries)
  find_path(HYPRE_INCLUDE_DIR HYPRE_parcsr_ls.h PATH_SUFFIXES hypre)
  find_library(HYPRE_LIBRARY HYPRE)
  if(NOT HYPRE_LIBRARY OR NOT EXISTS "${HYPRE_INCLUDE_DIR}/HYPRE_config.h")
    return()
  endif()
  file(STRINGS ${HYPRE_INCLUDE_DIR}/HYPRE_config.h kind REGEX
    "^#define HYPRE_(USING_(CUDA|HIP|SYCL)|SEQUENTIAL|BIGINT|MIXEDINT|SINGLE|LONG_DOUBLE|COMPLEX)( |$)")
  list(TRANSFORM kind REPLACE "^#define HYPRE_([A-Z_]+).*" "\\1")
  set(needed ${HYPRE_LIBRARY})
  nonzero_loads_other_mpi(has_other_mpi ${HYPRE_LIBRARY})
  if("SEQUENTIAL" IN_LIST kind)
    list(REMOVE_ITEM kind SEQUENTIAL)
  elseif(TARGET Nonzero::mpi AND NOT has_other_mpi)
    list(APPEND needed MPI::MPI_CXX)
  else()
    return()
  endif()
  if(NONZERO_CUDA AND "${kind}" STREQUAL "USING_CUDA")
    # A static hypre does not name the libraries that it needs.
    set(${libraries} ${needed} CUDA::cusolver CUDA::cusparse CUDA::cublas CUDA::curand CUDA::cudart PARENT_SCOPE)
  elseif(NOT NONZERO_CUDA AND NOT kind)
    set(${libraries} ${needed} PARENT_SCOPE)
  endif()
endfunction()

if(NOT Kokkos_DEVICES MATCHES "HIP|SYCL" AND NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_DEBUG}" MATCHES sanitize)
  find_package(PkgConfig QUIET)
  if(PKG_CONFIG_FOUND AND TARGET Nonzero::mpi AND NOT NONZERO_CUDA)
    pkg_check_modules(PETSC QUIET IMPORTED_TARGET PETSc)
    nonzero_loads_other_mpi(has_other_mpi ${PETSC_LINK_LIBRARIES})
    if(PETSC_FOUND AND NOT has_other_mpi)
      bench_add_module(petsc PkgConfig::PETSC MPI::MPI_CXX)
    endif()
  endif()
  bench_find_hypre(hypre_libraries)
  if(hypre_libraries)
    bench_add_module(hypre ${hypre_libraries})
    target_include_directories(bench_hypre SYSTEM PRIVATE ${HYPRE_INCLUDE_DIR})
  endif()
endif()
nonzero_define_string(bench_untimed modules "${modules}")
nonzero_define_string(bench_untimed library_type ${NONZERO_LIBRARY_TYPE})
set_target_properties(nonzero-bench PROPERTIES BUILD_RPATH $ORIGIN)
target_link_libraries(bench PRIVATE ${CMAKE_DL_LIBS})

if(TARGET Nonzero::fortran)
  add_executable(fortran-bench fortran_bench.f90)
  nonzero_own_target(fortran-bench)
  target_link_libraries(fortran-bench PRIVATE Nonzero::fortran)
endif()
