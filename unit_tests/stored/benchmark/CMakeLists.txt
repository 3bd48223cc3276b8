# The JSON that a release wrote for each of these commands must still be a part of what they write.

# Further arguments start the benchmark.
function(nonzero_add_stored_command name)
  set(bench ${ARGN} $<TARGET_FILE:nonzero-bench>)
  add_test(NAME StoredJson.${name}
    COMMAND ${CMAKE_COMMAND} -DNAME=${name} "-DBENCH=${bench}" -DOUT=${CMAKE_CURRENT_BINARY_DIR}/${name}
            -P ${CMAKE_CURRENT_SOURCE_DIR}/compare.cmake)
endfunction()

if(NOT TARGET nonzero-bench)
  nonzero_skip_test(StoredJson "NONZERO_BUILD_BENCHMARK is off")
  return()
endif()
foreach(name spmv problems peers solve)
  nonzero_add_stored_command(${name})
endforeach()
foreach(name single amg)
  if("float" IN_LIST NONZERO_SCALARS)
    nonzero_add_stored_command(${name})
  else()
    nonzero_skip_test(StoredJson.${name} "NONZERO_SCALARS leaves out float")
  endif()
endforeach()
if(TARGET Nonzero::mpi)
  nonzero_add_stored_command(ranks ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} 3 ${MPIEXEC_PREFLAGS})
  nonzero_run_on_ranks(StoredJson.ranks 3)
else()
  nonzero_skip_test(StoredJson.ranks "it needs MPI")
endif()
