if(NOT NONZERO_SCALARS)
  message(FATAL_ERROR "NONZERO_SCALARS is empty")
endif()
foreach(scalar IN LISTS NONZERO_SCALARS)
  if(NOT scalar MATCHES "^(complex_)?(float|double)$")
    message(FATAL_ERROR "NONZERO_SCALARS has '${scalar}'; it takes float, double, complex_float and complex_double")
  endif()
  string(TOUPPER ${scalar} name)
  set(NONZERO_HAS_${name} ON)
endforeach()
configure_file(../include/nonzero/core/config.hpp.in ${PROJECT_BINARY_DIR}/include/nonzero/core/config.hpp)

nonzero_add_library(nonzero
  core/column_map.cpp
  core/memory.cpp
  core/plan_cache.cpp
  graph/blocks.cpp
  graph/graph.cpp
  graph/reorder.cpp
  graph/structure.cpp
  graph/survey.cpp
  layouts/diagonals/diagonals.cpp
  layouts/entry_map.cpp
  layouts/half_blocks/half_blocks.cpp
  layouts/half_runs/half_runs.cpp
  layouts/half_tiles/half_tiles.cpp
  layouts/rows/rows.cpp
  layouts/slices/slices.cpp
  preconditioners/amg/aggregates.cpp
  preconditioners/amg/amg.cpp
  preconditioners/amg/diagnosis.cpp
  preconditioners/amg/hierarchy.cpp
  preconditioners/amg/level.cpp
  preconditioners/amg/level_values.cpp
  preconditioners/amg/modes.cpp
  preconditioners/amg/strength.cpp
  preconditioners/amg/transfer.cpp
  preconditioners/amg/transfer_patterns.cpp
  preconditioners/block_jacobi.cpp
  preconditioners/gauss_seidel.cpp
  preconditioners/ilu.cpp
  preconditioners/inverse.cpp
  preconditioners/polynomial.cpp
  preconditioners/saddle_point.cpp
  solvers/bicgstab.cpp
  solvers/cg.cpp
  solvers/driver.cpp
  solvers/gmres.cpp
  solvers/lobpcg.cpp
  solvers/minres.cpp
  sparse/algebra.cpp
  sparse/block_map.cpp
  sparse/crs_product.cpp
  sparse/extension.cpp
  sparse/import.cpp
  sparse/patterns.cpp
  sparse/product.cpp
  sparse/submatrix.cpp
  tuning/candidates.cpp
  tuning/storage.cpp
  tuning/tuned.cpp)
target_compile_features(nonzero PUBLIC cxx_std_20)
target_include_directories(nonzero
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(nonzero PUBLIC Kokkos::kokkos PRIVATE ZLIB::ZLIB)

nonzero_add_host_sources(nonzero nonzero_host
  core/error.cpp
  core/footprint.cpp
  core/progress.cpp
  core/ranks.cpp
  io/matrix_market_header.cpp
  io/matrix_market_reader.cpp
  io/matrix_market_writer.cpp
  io/text_file.cpp
  layouts/cpu/dispatch.cpp
  preconditioners/amg/summary.cpp
  solvers/control.cpp
  solvers/dense.cpp
  solvers/lapack.cpp
  tuning/choice.cpp)
target_link_libraries(nonzero_host PRIVATE ZLIB::ZLIB)

if(NONZERO_KOKKOS_KERNELS)
  target_sources(nonzero PRIVATE graph/kokkos_kernels/graphs.cpp)
  target_link_libraries(nonzero PRIVATE Kokkos::kokkoskernels)
else()
  target_sources(nonzero PRIVATE graph/kokkos_kernels/absent.cpp)
endif()

if(NONZERO_USE_LAPACK)
  set_source_files_properties(solvers/lapack.cpp PROPERTIES COMPILE_DEFINITIONS NONZERO_HAS_LAPACK)
  target_link_libraries(nonzero PRIVATE ${LAPACK_LIBRARIES})
endif()

if(NONZERO_CUDA)
  target_sources(nonzero_host PRIVATE sparse/cusparse_plan.cpp)
  target_link_libraries(nonzero_host PRIVATE CUDA::cusparse)
  target_link_libraries(nonzero PRIVATE CUDA::cusparse)
endif()

nonzero_compile_by_folder(nonzero nonzero_host)

function(nonzero_add_host_kernels set)
  nonzero_add_host_sources(nonzero nonzero_${set} layouts/cpu/kernels.cpp)
  target_compile_definitions(nonzero_${set} PRIVATE NONZERO_INSTRUCTION_SET=${set})
  target_compile_options(nonzero_${set} PRIVATE ${ARGN})
endfunction()
nonzero_add_host_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  nonzero_add_host_kernels(avx2 -mavx2 -mfma)
  nonzero_add_host_kernels(avx512 -mavx512f -mavx512vl -mavx512dq -mfma)
  target_compile_definitions(nonzero_host PRIVATE NONZERO_X86_KERNELS)
endif()

if(NONZERO_BUILD_MPI)
  add_subdirectory(mpi)
endif()
if(NONZERO_BUILD_C)
  add_subdirectory(c)
endif()
if(NONZERO_BUILD_FORTRAN)
  add_subdirectory(fortran)
endif()
