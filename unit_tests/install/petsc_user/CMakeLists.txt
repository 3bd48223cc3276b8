# An application that links both Nonzero and PETSc. PETSC_AS says how it names the latter.
cmake_minimum_required(VERSION 3.21)
project(PetscUser CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

if(FROM)
  add_subdirectory(${FROM} nonzero)
else()
  find_package(Nonzero REQUIRED)
endif()
add_subdirectory(program)
