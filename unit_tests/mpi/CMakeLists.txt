file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
add_executable(nonzero-mpi-tests ${sources})
nonzero_own_target(nonzero-mpi-tests)
nonzero_compile_as_one(NONZERO_JOIN_TESTS nonzero-mpi-tests)
target_include_directories(nonzero-mpi-tests PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(nonzero-mpi-tests PRIVATE Nonzero::mpi Nonzero::c test_support)
if(NONZERO_USE_METIS)
  target_compile_definitions(nonzero-mpi-tests PRIVATE TEST_HAS_METIS)
endif()
foreach(ranks 1 2 3 4)
  nonzero_add_mpi_test(Mpi.${ranks} ${ranks} $<TARGET_FILE:nonzero-mpi-tests>)
  set_tests_properties(Mpi.${ranks} PROPERTIES COST 20)  # ctest starts the longest first
endforeach()
nonzero_add_mpi_test(Mpi.threads 3 $<TARGET_FILE:nonzero-mpi-tests> --gtest_filter=ManyObjects.*:DistributedModes.*)
set_property(TEST Mpi.threads APPEND PROPERTY ENVIRONMENT NONZERO_TEST_MPI_THREADS=1)  # MPI_THREAD_MULTIPLE

if(TARGET nonzero-bench)
  foreach(command spmv solve)
    nonzero_add_mpi_test(Mpi.bench.${command} 3 $<TARGET_FILE:nonzero-bench> ${command} --rounds 1 --bandwidth-mb 2 --values symmetric
      poisson7:1 cloud:9 cloud-shuffled:5 elasticity-hex:4 mesh:box:3:0)
    set_tests_properties(Mpi.bench.${command} PROPERTIES
      PASS_REGULAR_EXPRESSION "3 ranks.*cloud:9: 729 x 729, 8985 entries.*mesh:box.*tuned: local product"
      FAIL_REGULAR_EXPRESSION "failed|nonzero-bench:|iteration limit|non-zero|returned the error")
  endforeach()
  foreach(peer hypre petsc)
    if(TARGET nonzero-${peer})
      nonzero_add_mpi_test(Mpi.bench.amg.${peer} 2 $<TARGET_FILE:nonzero-bench> solve --rounds 1 --bandwidth-mb 2 --preconditioner amg
        --columns 2 --only crs,${peer} elasticity-hex:6)
      set_tests_properties(Mpi.bench.amg.${peer} PROPERTIES SKIP_REGULAR_EXPRESSION "built without MPI"
        PASS_REGULAR_EXPRESSION "1 x 1 x 2 boxes.*crs[^\n]*x  converged\n  ${peer}[^\n]*x  converged  ")
    else()
      nonzero_skip_test(Mpi.bench.amg.${peer} "this build has no ${peer}")
    endif()
  endforeach()
  nonzero_add_mpi_test(Mpi.bench.roof 3 $<TARGET_FILE:nonzero-bench> solve --rounds 1 --bandwidth-mb 2 --preconditioner amg
    --rtol 1e-6 --max-iterations 60 --only crs roof:17)
  set_tests_properties(Mpi.bench.roof PROPERTIES PASS_REGULAR_EXPRESSION "boxes.*crs[^\n]*converged")
  nonzero_add_mpi_test(Mpi.bench.edges 3 $<TARGET_FILE:nonzero-bench> solve --rounds 1 --bandwidth-mb 2
    --preconditioner auxiliary-space --only crs,tuned --max-iterations 12 maxwell:box:6:0)
  if(TARGET nonzero-hypre)
    add_test(NAME Bench.ams COMMAND nonzero-bench solve --rounds 1 --bandwidth-mb 2 --preconditioner auxiliary-space
      --only hypre --max-iterations 30 maxwell:box:4:0)
    set_tests_properties(Bench.ams PROPERTIES PASS_REGULAR_EXPRESSION "hypre[^\n]*converged +AMS cycle")
  else()
    nonzero_skip_test(Bench.ams "this build has no hypre")
  endif()
  # The grid's eigenvalue is 6 - 6 cos(pi / 9). The mesh's is a little above 3 pi^2, if its mass is spread as its stiffness.
  nonzero_add_mpi_test(Mpi.bench.modes 3 $<TARGET_FILE:nonzero-bench> modes --rounds 1 --bandwidth-mb 2 --only crs --count 1 --shuffle
    --partition rows poisson7:8 poisson-p2:box:4:0)
  set_tests_properties(Mpi.bench.modes PROPERTIES SKIP_REGULAR_EXPRESSION "needs LAPACK"
    PASS_REGULAR_EXPRESSION "at random[^\n]*blocks of rows.*eigenvalues 0\\.36184427.*eigenvalues 29\\.[6-8]"
    FAIL_REGULAR_EXPRESSION "failed|iteration limit")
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
