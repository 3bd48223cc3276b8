# What the tests and the examples share.

function(nonzero_skip_test name reason)
  add_test(NAME ${name} COMMAND sh -c "echo \"skipped: $0\"; exit 77" "${reason}")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# Open MPI has to be told to run as root, in a container, and on fewer cores than ranks. It also leaks.
function(nonzero_run_on_ranks name ranks)
  set(environment OMP_NUM_THREADS=1 OMP_PROC_BIND=false ASAN_OPTIONS=detect_leaks=0
    OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_btl_vader_single_copy_mechanism=none
    OMPI_MCA_rmaps_base_oversubscribe=1 PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_mpi_yield_when_idle=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${environment}" PROCESSORS ${ranks} TIMEOUT 600)
endfunction()

# Other MPIs spin while they wait. With more ranks than cores, each message then takes milliseconds, and the tests hours.
function(nonzero_add_mpi_test name ranks program)
  if(NOT NONZERO_OPEN_MPI AND ranks GREATER MPIEXEC_MAX_NUMPROCS)
    nonzero_skip_test(${name} "this MPI needs a core for each of ${ranks} ranks, and MPIEXEC_MAX_NUMPROCS is lower")
    return()
  endif()
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} ${MPIEXEC_PREFLAGS} ${program} ${ARGN})
  nonzero_run_on_ranks(${name} ${ranks})
endfunction()
