add_executable(nonzero-mpi-tests main.cpp matrix_test.cpp solver_test.cpp)
nonzero_own_target(nonzero-mpi-tests)
target_link_libraries(nonzero-mpi-tests PRIVATE Nonzero::mpi Nonzero::c test_support)
foreach(ranks 1 2 3 4)
  nonzero_add_mpi_test(Mpi.${ranks} ${ranks} $<TARGET_FILE:nonzero-mpi-tests>)
endforeach()

if(TARGET nonzero-bench)
  foreach(command spmv solve)
    nonzero_add_mpi_test(Mpi.bench.${command} 3 $<TARGET_FILE:nonzero-bench> ${command} --rounds 1 --values symmetric
      poisson7:1 cloud:9 cloud-shuffled:5 elasticity-hex:4 mesh:box:3:0)
    set_tests_properties(Mpi.bench.${command} PROPERTIES
      PASS_REGULAR_EXPRESSION "3 ranks.*cloud:9: 729 x 729, 8985 entries.*mesh:box.*tuned: local product"
      FAIL_REGULAR_EXPRESSION "failed|nonzero-bench:|iteration limit|non-zero")
  endforeach()
endif()

if(TARGET Nonzero::fortran)
  find_package(MPI QUIET COMPONENTS Fortran)
endif()
if(TARGET Nonzero::fortran AND MPI_Fortran_HAVE_F90_MODULE)
  add_executable(fortran-mpi-test ../fortran/mpi_test.f90)
  nonzero_own_target(fortran-mpi-test)
  target_link_libraries(fortran-mpi-test PRIVATE Nonzero::fortran MPI::MPI_Fortran)
  nonzero_add_mpi_test(Mpi.Fortran 3 $<TARGET_FILE:fortran-mpi-test>)
else()
  nonzero_skip_test(Mpi.Fortran "there is no Fortran compiler, or MPI has no module for it")
endif()
