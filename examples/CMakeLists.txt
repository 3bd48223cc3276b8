if(NOT "double" IN_LIST NONZERO_SCALARS)
  message(STATUS "The examples are skipped: they need double in NONZERO_SCALARS")
  return()
endif()

# Each example is also a test, which passes if the output matches `expected`.
function(nonzero_add_example name expected)
  add_executable(${name} ${name}.cpp)
  nonzero_own_target(${name})
  target_link_libraries(${name} PRIVATE Nonzero::nonzero ${ARGN})
  add_test(NAME Example.${name} COMMAND ${name})
  set_tests_properties(Example.${name} PROPERTIES PASS_REGULAR_EXPRESSION "${expected}")
endfunction()

nonzero_add_example(read_and_multiply "add up to 400\n")
