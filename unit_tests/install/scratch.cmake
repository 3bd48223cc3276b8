# A temporary folder `work`, and run(COMMAND...), which runs there, sets `output`, and stops at a failure.
execute_process(COMMAND mktemp -d OUTPUT_VARIABLE work OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work}
                  RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  if(NOT status EQUAL 0)
    file(REMOVE_RECURSE ${work})
    message(FATAL_ERROR "${ARGN}\n${log}")
  endif()
  set(output "${log}" PARENT_SCOPE)
endfunction()

# Stops unless `output` matches `pattern`. CMake wraps its messages, so any white space counts as one blank.
function(expect pattern)
  string(REGEX REPLACE "[ \n]+" " " text "${output}")
  if(NOT text MATCHES "${pattern}")
    file(REMOVE_RECURSE ${work})
    message(FATAL_ERROR "Expected '${pattern}' in:\n${output}")
  endif()
endfunction()

# Stops unless the command fails with a message that matches `pattern`.
function(expect_refusal pattern)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work}
                  RESULT_VARIABLE status OUTPUT_VARIABLE log ERROR_VARIABLE log)
  set(output "status ${status}: ${log}")
  expect("^status [1-9].*${pattern}")
endfunction()
