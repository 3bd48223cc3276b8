# An application that may have found Trilinos before it takes Nonzero, from the sources in FROM or installed.
# It may ask for the version WANTED.
cmake_minimum_required(VERSION 3.21)
project(TrilinosUser CXX)
set(CMAKE_CXX_EXTENSIONS OFF)

if(Trilinos_ROOT)
  find_package(Trilinos REQUIRED COMPONENTS KokkosKernels)
endif()
if(FROM)
  add_subdirectory(${FROM} nonzero)
else()
  find_package(Nonzero ${WANTED} REQUIRED)
endif()

add_executable(user ../consumer/main.cpp)
target_link_libraries(user PRIVATE Nonzero::nonzero ${Trilinos_LIBRARIES})
