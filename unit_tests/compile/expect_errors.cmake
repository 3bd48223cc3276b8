# Builds TARGET in BINARY_DIR, and requires a failed static assertion with each message that SOURCE expects.
cmake_minimum_required(VERSION 3.21)
include(${CMAKE_CURRENT_LIST_DIR}/messages.cmake)

set(ENV{LC_ALL} C)
execute_process(COMMAND ${CMAKE_COMMAND} --build ${BINARY_DIR} --config "${CONFIG}" --target ${TARGET}
                OUTPUT_VARIABLE output ERROR_VARIABLE output)
# Compilers also quote lines of source, which must not count.
nonzero_find_all(fired "static.assert[a-z]* failed[^\n]*nonzero: ([^\n]+)" "${output}")
nonzero_expected_messages(expected ${SOURCE})
if(NOT expected)
  message(FATAL_ERROR "${SOURCE} expects no error")
endif()

set(silent "")
foreach(message IN LISTS expected)
  nonzero_find_start(index "${message}" "${fired}")
  if(index LESS 0)
    string(APPEND silent "\n  ${message}")
  endif()
endforeach()
if(silent)
  message(NOTICE "${output}")
  message(FATAL_ERROR "These errors did not fire:${silent}")
endif()
