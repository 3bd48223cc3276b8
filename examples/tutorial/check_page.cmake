# Fails unless each code block of PAGE is a run of whole lines in one of SOURCES. Only the indentation may differ.
# Blocks marked sh or text hold commands and output, and are passed over.
#   cmake -DPAGE=page.md "-DSOURCES=a.cpp;b.hpp" -P check_page.cmake
cmake_minimum_required(VERSION 3.21)

function(read_unindented path result)
  file(READ "${path}" text)
  string(REGEX REPLACE "\n +" "\n" text "\n${text}")
  set(${result} "${text}" PARENT_SCOPE)
endfunction()

set(code "")
foreach(source IN LISTS SOURCES)
  read_unindented("${source}" text)
  string(APPEND code "${text}")
endforeach()

read_unindented("${PAGE}" rest)
set(checked 0)
while(rest MATCHES "\n```([^\n]*)(\n.*)")
  set(language "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
  string(FIND "${rest}" "\n```\n" end)
  if(end EQUAL -1)
    message(FATAL_ERROR "${PAGE} has a block that does not end")
  endif()
  string(SUBSTRING "${rest}" 0 ${end} block)
  math(EXPR after_fence "${end} + 4")
  string(SUBSTRING "${rest}" ${after_fence} -1 rest)
  if(language MATCHES "^(sh|text)$")
    continue()
  endif()

  string(FIND "${code}" "${block}\n" place)
  if(place EQUAL -1)
    message(SEND_ERROR "No source has this block of ${PAGE}:${block}")
  endif()
  math(EXPR checked "${checked} + 1")
endwhile()

if(checked EQUAL 0)
  message(FATAL_ERROR "${PAGE} has no code blocks")
endif()
message(STATUS "Looked for ${checked} blocks")
