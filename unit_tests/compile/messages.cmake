# Finds messages in sources and in a compiler's output.

# Sets `result` to the one group of `pattern` in each of its matches. What would cut a CMake list becomes a comma.
function(nonzero_find_all result pattern text)
  string(REGEX REPLACE "[][;\\]" "," text "${text}")
  string(REGEX MATCHALL "${pattern}" matches "${text}")
  list(TRANSFORM matches REPLACE "${pattern}" "\\1")
  set(${result} "${matches}" PARENT_SCOPE)
endfunction()

# A wrong call stands under a comment "// error: TEXT", where TEXT is how its message goes on after "nonzero: ".
function(nonzero_expected_messages result source)
  file(READ ${source} text)
  nonzero_find_all(messages "// error: ([^\n]+)" "${text}")
  set(${result} "${messages}" PARENT_SCOPE)
endfunction()

# Sets `result` to the index of the first of `texts` that starts with `start`, or to -1.
function(nonzero_find_start result start texts)
  set(index 0)
  foreach(text IN LISTS texts)
    string(FIND "${text}" "${start}" place)
    if(place EQUAL 0)
      set(${result} ${index} PARENT_SCOPE)
      return()
    endif()
    math(EXPR index "${index} + 1")
  endforeach()
  set(${result} -1 PARENT_SCOPE)
endfunction()
