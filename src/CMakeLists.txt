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
configure_file(../include/nonzero/version.h.in ${PROJECT_BINARY_DIR}/include/nonzero/version.h)

# Those that use no Kokkos.
set(host_sources
  core/error.cpp
  core/footprint.cpp
  core/memory.cpp
  core/names.cpp
  core/option_table.cpp
  core/progress.cpp
  core/ranks.cpp
  io/matrix_market_header.cpp
  io/matrix_market_reader.cpp
  io/matrix_market_writer.cpp
  io/text_file.cpp
  layouts/cpu/dispatch.cpp
  preconditioners/amg/summary.cpp
  preconditioners/direct/factors.cpp
  preconditioners/direct/gpu_cholesky.cpp
  preconditioners/direct/mumps.cpp
  preconditioners/direct/mumps_library.cpp
  preconditioners/direct/scaled_matrix.cpp
  solvers/control.cpp
  solvers/lobpcg/dense.cpp
  solvers/lobpcg/lapack.cpp
  solvers/loads.cpp
  solvers/stopping.cpp
  solvers/tiers.cpp
  tuning/choice.cpp)

# Every other source of these folders belongs to the library, but for those that are added on a condition below.
set(folders assembly core graph layouts multiply preconditioners solvers sparse tuning)
list(TRANSFORM folders APPEND /*.cpp)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${folders})
list(REMOVE_ITEM sources ${host_sources} layouts/cpu/kernels.cpp multiply/cusparse_plan.cpp)
list(FILTER sources EXCLUDE REGEX ^graph/kokkos_kernels/)
nonzero_add_library(nonzero ${sources})
target_compile_features(nonzero PUBLIC cxx_std_20)
target_include_directories(nonzero
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(nonzero PUBLIC Kokkos::kokkos PRIVATE ZLIB::ZLIB)

nonzero_add_host_sources(nonzero nonzero_host ${host_sources})
target_link_libraries(nonzero_host PRIVATE ZLIB::ZLIB)

if(NONZERO_KOKKOS_KERNELS)
  target_sources(nonzero PRIVATE graph/kokkos_kernels/graphs.cpp)
  target_link_libraries(nonzero PRIVATE Kokkos::kokkoskernels)
else()
  target_sources(nonzero PRIVATE graph/kokkos_kernels/absent.cpp)
endif()

if(NONZERO_USE_LAPACK)
  set_source_files_properties(solvers/lobpcg/lapack.cpp PROPERTIES COMPILE_DEFINITIONS NONZERO_HAS_LAPACK)
  target_link_libraries(nonzero PRIVATE ${LAPACK_LIBRARIES})
endif()

# preconditioners/direct/mumps_library.hpp says why MUMPS is not linked.
foreach(library IN LISTS NONZERO_MUMPS_LIBRARIES)
  string(TOLOWER ${library} name)
  nonzero_define_string(nonzero_host ${name} "${NONZERO_${library}}")
endforeach()
target_link_libraries(nonzero PRIVATE ${CMAKE_DL_LIBS})
if(NONZERO_USE_MUMPS)
  target_compile_definitions(nonzero_host PRIVATE NONZERO_HAS_MUMPS)
  target_include_directories(nonzero_host SYSTEM PRIVATE ${MUMPS_INCLUDE_DIR})
endif()

if(NONZERO_USE_CUDSS)
  target_compile_definitions(nonzero_host PRIVATE NONZERO_HAS_CUDSS)
  target_include_directories(nonzero_host SYSTEM PRIVATE ${CUDSS_INCLUDE_DIR})
  target_link_libraries(nonzero PRIVATE ${CUDSS_LIBRARY} CUDA::cudart)
endif()

if(NONZERO_CUDA)
  target_sources(nonzero_host PRIVATE multiply/cusparse_plan.cpp)
  target_link_libraries(nonzero_host PRIVATE CUDA::cusparse)
  target_link_libraries(nonzero PRIVATE CUDA::cusparse)
endif()

nonzero_compile_by_folder(NONZERO_JOIN_SOURCES nonzero nonzero_host)
nonzero_join_folders(nonzero layouts)
nonzero_join_folders(nonzero "assembly|core|graph|multiply|tuning")
nonzero_join_folders(nonzero solvers)

function(nonzero_add_host_kernels set)
  nonzero_add_host_sources(nonzero nonzero_${set} layouts/cpu/kernels.cpp)
  target_compile_definitions(nonzero_${set} PRIVATE NONZERO_INSTRUCTION_SET=${set})
  target_compile_options(nonzero_${set} PRIVATE ${ARGN})
endfunction()
nonzero_add_host_kernels(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  nonzero_add_host_kernels(avx2 -mavx2 -mfma -mf16c)
  nonzero_add_host_kernels(avx512 -mavx512f -mavx512vl -mavx512dq -mfma -mf16c)
  target_compile_definitions(nonzero_host PRIVATE NONZERO_X86_KERNELS)
endif()

if(NONZERO_BUILD_MPI)
  add_subdirectory(mpi)
endif()
if(NONZERO_BUILD_TRILINOS)
  add_subdirectory(trilinos)
endif()
if(NONZERO_BUILD_C)
  add_subdirectory(c)
endif()
if(NONZERO_BUILD_FORTRAN)
  add_subdirectory(fortran)
endif()
if(NONZERO_BUILD_PETSC)
  add_subdirectory(petsc)
endif()
