# Installs into a temporary folder and moves that. Its plugin has to serve PROGRAM. An application that links both
# Nonzero and PETSc has to run, or be refused when it is configured.
cmake_minimum_required(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/scratch.cmake)

run(${CMAKE_COMMAND} --install ${BINARY_DIR} --prefix ${work}/first)
file(RENAME ${work}/first ${work}/moved)
set(plugin -dll_append ${work}/moved/${LIBDIR}/libnonzero_petsc.so)
run(${PROGRAM} --gtest_filter=*KspView* ${plugin})
expect("PASSED . 1 test")

set(user ${CMAKE_COMMAND} -S ${CMAKE_CURRENT_LIST_DIR}/petsc_user -B build -DCMAKE_CXX_COMPILER=${COMPILER}
         -DCMAKE_PREFIX_PATH=${work}/moved -DKokkos_DIR=${KOKKOS_DIR})
set(refusal "both links Nonzero and PETSc, but that PETSc loads another Kokkos.*with Kokkos_ROOT=/")
execute_process(COMMAND ${user} WORKING_DIRECTORY ${work} RESULT_VARIABLE status OUTPUT_QUIET ERROR_VARIABLE output)
if(status EQUAL 0 OR EXISTS ${KOKKOS_DIR}/../../beside-trilinos.map)  # the Kokkos of scripts/setup has to run
  run(${CMAKE_COMMAND} --build build)
  run(build/program/both ${plugin} -pc_type nonzero)
  expect("level 0: 4 rows")
  expect("level 0: 7 rows")
else()
  expect("${refusal}")
endif()

# As if Nonzero had been built on a Kokkos that PETSc's cannot stand beside.
run(ldd ${PROGRAM})
if(output MATCHES kokkoscore)
  set(package ${work}/moved/${LIBDIR}/cmake/Nonzero/NonzeroConfig.cmake)
  file(READ ${package} text)
  string(REGEX REPLACE "(nonzero_refuse_two_kokkos)\\([^)]*\\)" "\\1(libkokkoscore.so.99)" text "${text}")
  file(WRITE ${package} "${text}")
  foreach(way target files flags)
    expect_refusal("${refusal}" ${user} -DPETSC_AS=${way})
  endforeach()
  expect_refusal("${refusal}" ${user} -B from_source -DFROM=${CMAKE_CURRENT_LIST_DIR}/../..
                 -DKokkos_DIR=${CMAKE_CURRENT_LIST_DIR}/mock_trilinos/lib/cmake/Kokkos)
  run(${user} -DPETSC_AS=nothing)
  run(${user} -DPETSC_AS=target -DNONZERO_ALLOW_TWO_KOKKOS=ON)
endif()
file(REMOVE_RECURSE ${work})
