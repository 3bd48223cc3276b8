# Debian's Stratimikos does not compile as C++20, and from_tpetra needs that.
add_library(trilinos_cxx17_tests OBJECT solving_test.cpp)
set_target_properties(trilinos_cxx17_tests PROPERTIES ${NONZERO_KOKKOS_LANGUAGE}_STANDARD 17)
target_link_libraries(trilinos_cxx17_tests PUBLIC Nonzero::trilinos GTest::gtest ${Stratimikos_LIBRARIES})

add_executable(nonzero-trilinos-tests ../mpi/main.cpp from_tpetra_test.cpp)
nonzero_compile_as_one(NONZERO_JOIN_TESTS nonzero-trilinos-tests)
target_link_libraries(nonzero-trilinos-tests PRIVATE trilinos_cxx17_tests)

foreach(target trilinos_cxx17_tests nonzero-trilinos-tests)
  nonzero_own_target(${target})
  target_include_directories(${target} PRIVATE ..)
endforeach()
foreach(ranks 1 3)
  nonzero_add_mpi_test(Trilinos.${ranks} ${ranks} $<TARGET_FILE:nonzero-trilinos-tests>)
endforeach()
