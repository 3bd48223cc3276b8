# A PETSc program that knows nothing of Nonzero or Kokkos.
add_executable(nonzero-petsc-tests)
nonzero_own_target(nonzero-petsc-tests)
nonzero_add_host_sources(nonzero-petsc-tests petsc_tests fields_test.cpp main.cpp options_test.cpp solve_test.cpp)
nonzero_compile_as_one(NONZERO_JOIN_TESTS petsc_tests)
# As in most programs, the linker then moves variables of PETSc and MPI into it.
set_target_properties(petsc_tests PROPERTIES POSITION_INDEPENDENT_CODE OFF)
target_include_directories(petsc_tests SYSTEM PRIVATE ${NONZERO_PETSC_INCLUDE_DIRS})
target_compile_definitions(petsc_tests PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
foreach(target nonzero-petsc-tests petsc_tests)
  target_link_libraries(${target} PRIVATE GTest::gtest ${NONZERO_PETSC_LINK_LIBRARIES} MPI::MPI_CXX)
endforeach()
add_dependencies(nonzero-petsc-tests nonzero_petsc)
foreach(ranks 1 3)
  nonzero_add_mpi_test(Petsc.${ranks} ${ranks} $<TARGET_FILE:nonzero-petsc-tests> -dll_append $<TARGET_FILE:nonzero_petsc>)
endforeach()

add_test(NAME Petsc.installed
  COMMAND ${CMAKE_COMMAND} -DBINARY_DIR=${PROJECT_BINARY_DIR} -DLIBDIR=${CMAKE_INSTALL_LIBDIR}
          -DPROGRAM=$<TARGET_FILE:nonzero-petsc-tests> -DCOMPILER=${CMAKE_CXX_COMPILER} -DKOKKOS_DIR=${Kokkos_DIR}
          -P ${PROJECT_SOURCE_DIR}/unit_tests/install/petsc.cmake)
nonzero_run_on_ranks(Petsc.installed 1)
set_tests_properties(Petsc.installed PROPERTIES LABELS packaging)
