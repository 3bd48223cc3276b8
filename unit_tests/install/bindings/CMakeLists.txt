# An application outside Nonzero's tree, in C and Fortran.
cmake_minimum_required(VERSION 3.21)
project(Bindings C)
find_package(Nonzero 0.2 REQUIRED COMPONENTS c)
enable_testing()

add_executable(in_c ../../c/c_test.c)
target_link_libraries(in_c PRIVATE Nonzero::c m)
add_test(C in_c)

if(FORTRAN_COMPILER)
  set(CMAKE_Fortran_COMPILER ${FORTRAN_COMPILER})
  enable_language(Fortran)
  add_executable(in_fortran ../../fortran/fortran_test.f90)
  target_link_libraries(in_fortran PRIVATE Nonzero::fortran)
  add_test(Fortran in_fortran)
endif()
