# The programs of docs/tutorial.md and docs/porting.md, and the tests that keep those pages true to them.

function(nonzero_add_manual_program name)
  add_executable(${name} ${name}.cpp)
  nonzero_own_target(${name})
  target_link_libraries(${name} PRIVATE ${ARGN})
endfunction()

# A test that each code block of docs/`page` is in one of the sources that follow.
function(nonzero_add_page_test name page)
  add_test(NAME ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMAND ${CMAKE_COMMAND} -DPAGE=${PROJECT_SOURCE_DIR}/docs/${page} "-DSOURCES=${ARGN}" -P check_page.cmake)
endfunction()

nonzero_add_page_test(Manual.TutorialQuotesItsPrograms tutorial.md cantilever.cpp cantilever_mpi.cpp ../mesh/example_mpi.hpp)
nonzero_add_page_test(Manual.PortingQuotesItsPrograms porting.md application.hpp porting.cpp porting_kokkos_kernels.cpp
  ${PROJECT_SOURCE_DIR}/unit_tests/install/consumer/CMakeLists.txt)
nonzero_add_page_test(Manual.CodeThatNoProgramHasIsRefused tutorial.md porting.cpp)
set_tests_properties(Manual.CodeThatNoProgramHasIsRefused PROPERTIES PASS_REGULAR_EXPRESSION "No source has this block")

nonzero_add_manual_program(porting Nonzero::nonzero)
add_test(NAME Manual.EachPortingStepSolves COMMAND porting)

if(NONZERO_KOKKOS_KERNELS)
  nonzero_add_manual_program(porting_kokkos_kernels Nonzero::nonzero Kokkos::kokkoskernels)
  add_test(NAME Manual.PortingFromKokkosKernelsSolves COMMAND porting_kokkos_kernels)
else()
  nonzero_skip_test(Manual.PortingFromKokkosKernelsSolves "Kokkos Kernels is absent")
endif()

set(beam ${CMAKE_CURRENT_SOURCE_DIR}/beam.msh.gz)
nonzero_add_manual_program(cantilever mesh)
add_test(NAME Manual.BeamBendsAsTheorySaysAndIterationsFall COMMAND cantilever ${beam} 0)

if(TARGET Nonzero::mpi)
  nonzero_add_manual_program(cantilever_mpi Nonzero::mpi mesh)
  foreach(ranks 1 3)
    nonzero_add_mpi_test(Manual.BeamBendsAlikeAcrossRanks.${ranks} ${ranks} $<TARGET_FILE:cantilever_mpi>
      ${beam} 0 beam.${ranks}.vtk)
    # The deflection that cantilever finds in one process, in fewer than 60 iterations on any number of ranks.
    set_tests_properties(Manual.BeamBendsAlikeAcrossRanks.${ranks} PROPERTIES PASS_REGULAR_EXPRESSION
      "ranks ${ranks}: converged after [1-5][0-9] iterations, deflection 1\\.056[0-9] mm\nwrote beam")
  endforeach()
else()
  nonzero_skip_test(Manual.BeamBendsAlikeAcrossRanks "it needs MPI")
endif()
