# Settings that Nonzero's own targets share.

# nvcc takes no precompiled header, and a cache of objects such as ccache stores nothing that was compiled with one.
set(NONZERO_PRECOMPILE_KOKKOS OFF)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND NOT NONZERO_CUDA AND NOT Kokkos_DEVICES MATCHES "HIP|SYCL"
   AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(NONZERO_PRECOMPILE_KOKKOS ON)
  # After a plain -include, clang-tidy and clangd would try to read g++'s precompiled file.
  set(CMAKE_CXX_COMPILE_OPTIONS_USE_PCH -Wp,-include,<PCH_HEADER>)
endif()

# With few scalars, most of a file's time goes to headers and templates that the others compile too. With all four, the
# library's joined files would take too long for a parallel build. With nvcc, all would.
list(LENGTH NONZERO_SCALARS scalar_count)
if(NOT DEFINED NONZERO_JOIN_SOURCES AND scalar_count LESS_EQUAL 2 AND NOT NONZERO_CUDA)
  set(NONZERO_JOIN_SOURCES ON)
endif()
if(NOT DEFINED NONZERO_JOIN_TESTS AND NOT NONZERO_CUDA)
  set(NONZERO_JOIN_TESTS ON)  # and the benchmark
endif()

# If the variable `join` is on, compiles each folder's sources as one file. So private names must differ within a folder.
function(nonzero_compile_by_folder join)
  foreach(target IN LISTS ARGN)
    set_target_properties(${target} PROPERTIES UNITY_BUILD "${${join}}" UNITY_BUILD_MODE GROUP
      UNITY_BUILD_CODE_AFTER_INCLUDE "#undef NONZERO_INSTANTIATE")
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "\\.cpp$")
    foreach(source IN LISTS sources)
      cmake_path(GET source PARENT_PATH folder)
      string(MAKE_C_IDENTIFIER "in/${folder}" group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()
endfunction()

# After that, takes the sources whose path matches `pattern` as one folder. Small ones cost little but their headers.
function(nonzero_join_folders target pattern)
  get_target_property(sources ${target} SOURCES)
  list(FILTER sources INCLUDE REGEX "^(${pattern})")
  string(MAKE_C_IDENTIFIER "in/${pattern}" group)
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
endfunction()

# Compiles all of a target's sources as one file, if the variable `join` is on.
function(nonzero_compile_as_one join)
  set_target_properties(${ARGN} PROPERTIES UNITY_BUILD "${${join}}" UNITY_BUILD_BATCH_SIZE 0)
endfunction()

# A shared Kokkos needs the CUDA driver, which many login nodes lack. C++ programs get its stub with Kokkos' target;
# C and Fortran programs link with this option instead.
set(NONZERO_LINK_WITHOUT_DRIVER "")
if(NONZERO_CUDA AND NONZERO_LIBRARY_TYPE STREQUAL "SHARED")
  set(NONZERO_LINK_WITHOUT_DRIVER -Wl,--allow-shlib-undefined)
endif()

# What the kernels need of a GPU's compiler.
set(NONZERO_GPU_OPTIONS "")
if("HIP" IN_LIST Kokkos_DEVICES)
  set(NONZERO_GPU_OPTIONS -munsafe-fp-atomics)  # else each atomic addition is a loop
elseif("SYCL" IN_LIST Kokkos_DEVICES)
  set(NONZERO_SYCL_LANES 16 CACHE STRING "The size of SYCL's sub-groups: 8, 16 or 32, as the device has them")
  set(NONZERO_GPU_OPTIONS "SHELL:-Xclang -fsycl-default-sub-group-size -Xclang ${NONZERO_SYCL_LANES}")
endif()

function(nonzero_own_target target)
  set_property(GLOBAL APPEND PROPERTY NONZERO_OWN_TARGETS ${target})
  set_target_properties(${target} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
  set(to_host $<$<COMPILE_LANG_AND_ID:CUDA,NVIDIA>:-Xcompiler=>)
  # The guards against NaN and overflow must hold under an application's -ffast-math, and under Intel's defaults.
  set(precise $<IF:$<CXX_COMPILER_ID:Intel,IntelLLVM>,-fp-model=precise,-fno-fast-math>)
  if(CMAKE_CXX_COMPILER_ID MATCHES "GNU|Clang|Intel")
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX,CUDA,HIP>:${to_host}${precise}>)
  endif()
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CXX,HIP>:${NONZERO_GPU_OPTIONS}>")
  if(PROJECT_IS_TOP_LEVEL)
    target_compile_options(${target} PRIVATE ${to_host}-Wall ${to_host}-Wextra)
  endif()
  if(NONZERO_WARNINGS_AS_ERRORS)
    target_compile_options(${target} PRIVATE ${to_host}-Werror)
  endif()
endfunction()

# The installed library Nonzero::`part`. Its target and its file are nonzero, or nonzero_`part`.
function(nonzero_add_library part)
  string(REPLACE nonzero_nonzero nonzero target nonzero_${part})
  add_library(${target} ${NONZERO_LIBRARY_TYPE} ${ARGN})
  add_library(Nonzero::${part} ALIAS ${target})
  nonzero_own_target(${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${part} POSITION_INDEPENDENT_CODE ON INSTALL_RPATH $ORIGIN
    VERSION ${PROJECT_VERSION} SOVERSION ${NONZERO_SOVERSION})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  install(TARGETS ${target} EXPORT ${target})
  install(EXPORT ${target} NAMESPACE Nonzero:: FILE ${target}Targets.cmake DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/Nonzero)
endfunction()

# Adds sources that use no Kokkos to `target`, through the object library `part`. The host compiler builds
# them, which is quicker than nvcc and takes its vector extensions.
function(nonzero_add_host_sources target part)
  add_library(${part} OBJECT ${ARGN})
  nonzero_own_target(${part})
  set_target_properties(${part} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(${part} PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_BINARY_DIR}/include
    ${CMAKE_CURRENT_SOURCE_DIR})
  if(NONZERO_NVCC_WRAPPER)
    # CMake leaves out the folders that nvcc searches by itself, such as CUDA's. The host compiler does not know them.
    list(TRANSFORM CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES PREPEND -I OUTPUT_VARIABLE folders)
    target_compile_options(${part} PRIVATE --host-only ${folders})
  endif()
  target_sources(${target} PRIVATE $<TARGET_OBJECTS:${part}>)
endfunction()

# Writes built/NAME.hpp for `target`, with the string `built::NAME`. A -D option would not do: for host sources,
# nvcc_wrapper mangles its quotes.
function(nonzero_define_string target name text)
  file(GENERATE OUTPUT built/${name}.hpp
    CONTENT "#pragma once\nnamespace built {\ninline constexpr const char* ${name} = R\"(${text})\";\n}\n")
  get_target_property(type ${target} TYPE)
  set(scope PRIVATE)
  if(type STREQUAL "INTERFACE_LIBRARY")
    set(scope INTERFACE)
  endif()
  target_include_directories(${target} SYSTEM ${scope} ${CMAKE_CURRENT_BINARY_DIR})
endfunction()
