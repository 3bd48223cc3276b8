# Tests of what compiles. Each builds a target that nothing else does, so it gets the build's own compiler,
# launcher and flags.

# Wrong calls are no matter for clang-tidy, which takes its sources from the compile commands.
function(nonzero_add_compiled_only target libraries)
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${ARGN})
  nonzero_own_target(${target})
  target_link_libraries(${target} PRIVATE ${libraries})
  set_target_properties(${target} PROPERTIES EXPORT_COMPILE_COMMANDS OFF OPTIMIZE_DEPENDENCIES ON)
endfunction()

# Two builds must not run in one tree at a time.
function(nonzero_add_build_test name)
  add_test(NAME Compile.${name} COMMAND ${CMAKE_COMMAND} ${ARGN})
  set_tests_properties(Compile.${name} PROPERTIES LABELS packaging RESOURCE_LOCK build_tree)
endfunction()

function(nonzero_add_error_test name library)
  nonzero_add_compiled_only(errors-${name} ${library} errors/${name}.cpp)
  target_compile_options(errors-${name} PRIVATE $<$<CXX_COMPILER_ID:Clang,AppleClang,IntelLLVM>:-ferror-limit=0>)
  nonzero_add_build_test(Errors.${name} -DBINARY_DIR=${CMAKE_BINARY_DIR} -DCONFIG=$<CONFIG> -DTARGET=errors-${name}
    -DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/errors/${name}.cpp -P ${CMAKE_CURRENT_SOURCE_DIR}/expect_errors.cmake)
endfunction()

foreach(name assembly matrices solving types)
  nonzero_add_error_test(${name} Nonzero::nonzero)
endforeach()
if(TARGET Nonzero::mpi)
  nonzero_add_error_test(mpi Nonzero::mpi)
else()
  nonzero_skip_test(Compile.Errors.mpi "it needs MPI")
endif()
add_test(NAME Compile.Errors.AreAllTested
  COMMAND ${CMAKE_COMMAND} -DINCLUDE_DIR=${PROJECT_SOURCE_DIR}/include -P ${CMAKE_CURRENT_SOURCE_DIR}/every_error.cmake)
set_tests_properties(Compile.Errors.AreAllTested PROPERTIES LABELS packaging)

set(reference ${PROJECT_SOURCE_DIR}/cmake/Reference.cmake)
add_test(NAME Manual.ReferenceFollowsTheHeaders COMMAND ${CMAKE_COMMAND} -DCHECK=ON -P ${reference})
add_test(NAME Manual.ReferenceOfOtherHeadersIsRefused
  COMMAND ${CMAKE_COMMAND} -DCHECK=ON -DINCLUDE_DIR=${PROJECT_SOURCE_DIR}/include/nonzero/solvers -P ${reference})
set_tests_properties(Manual.ReferenceOfOtherHeadersIsRefused PROPERTIES PASS_REGULAR_EXPRESSION "differs from the headers")

include(headers.cmake)
