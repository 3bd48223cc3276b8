# Installs into a temporary folder, moves that, and builds the C and Fortran tests against it: with the plain
# compilers and pkg-config, and as a CMake project that has no C++.
include(${CMAKE_CURRENT_LIST_DIR}/scratch.cmake)

run(${CMAKE_COMMAND} --install ${BINARY_DIR} --prefix ${work}/first)
file(RENAME ${work}/first ${work}/moved)
set(ENV{PKG_CONFIG_PATH} ${work}/moved/${LIBDIR}/pkgconfig)

function(build_and_run compiler package source)
  run(pkg-config --cflags --libs ${package})
  separate_arguments(flags UNIX_COMMAND "${output}")
  run(${compiler} ${CMAKE_CURRENT_LIST_DIR}/../${source} ${flags} ${ARGN} -o ${package})
  run(${work}/${package})
endfunction()

build_and_run(${C_COMPILER} nonzero c/c_test.c -std=c99 -lm)
if(FORTRAN_COMPILER)
  build_and_run(${FORTRAN_COMPILER} nonzero-fortran fortran/fortran_test.f90)
endif()

run(${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/bindings -B build -DCMAKE_PREFIX_PATH=${work}/moved
    -DCMAKE_C_COMPILER=${C_COMPILER} -DFORTRAN_COMPILER=${FORTRAN_COMPILER})
run(${CMAKE_COMMAND} --build build)
run(${CMAKE_CTEST_COMMAND} --test-dir build --no-tests=error --output-on-failure)
file(REMOVE_RECURSE ${work})
