# An application outside Nonzero's tree, which takes it in one of three ways.
cmake_minimum_required(VERSION 3.21)
project(Consumer CXX ${LANGUAGE})
set(CMAKE_CXX_EXTENSIONS OFF)

if(HOW STREQUAL "find_package")
  find_package(Nonzero 0.2 REQUIRED)
elseif(HOW STREQUAL "add_subdirectory")
  find_package(Kokkos REQUIRED)
  add_subdirectory(${FROM} _deps/nonzero-build)  # where FetchContent builds it
else()
  include(FetchContent)
  FetchContent_Declare(Nonzero GIT_REPOSITORY file://${FROM} GIT_TAG main)
  FetchContent_MakeAvailable(Nonzero)
endif()

add_executable(consumer main.cpp)
if(LANGUAGE)
  set_source_files_properties(main.cpp PROPERTIES LANGUAGE ${LANGUAGE})
endif()
target_link_libraries(consumer PRIVATE Nonzero::nonzero)

if(TARGET Nonzero::trilinos AND NOT LANGUAGE)
  add_executable(tpetra-consumer tpetra.cpp)
  set_target_properties(tpetra-consumer PROPERTIES CXX_STANDARD 17)
  target_link_libraries(tpetra-consumer PRIVATE Nonzero::trilinos)
endif()
