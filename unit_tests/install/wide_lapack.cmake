# The configure step refuses a LAPACK with 64-bit integers, and takes one with 32. Both are mocks that only report
# success. It needs SOURCE_DIR and COMPILER.
set(work ${CMAKE_CURRENT_BINARY_DIR}/wide_lapack)
file(REMOVE_RECURSE ${work})
file(WRITE ${work}/CMakeLists.txt [[
cmake_minimum_required(VERSION 3.20)
project(with_lapack CXX)
include(${SOURCE_DIR}/cmake/Lapack.cmake)
set(LAPACK_FOUND TRUE)
nonzero_find_lapack()
]])

foreach(bits 32 64)
  file(WRITE ${work}/lapack${bits}.cpp "#include <cstdint>\nusing Int = std::int${bits}_t;\n"
    "using P = void*;\nextern \"C\" void dsygv_(P, P, P, P, P, P, P, P, P, P, P, Int* info) { *info = 0; }\n")
  execute_process(COMMAND ${COMPILER} -shared -fPIC lapack${bits}.cpp -o libmock${bits}.so WORKING_DIRECTORY ${work}
    COMMAND_ERROR_IS_FATAL ANY)
  execute_process(COMMAND ${CMAKE_COMMAND} -S ${work} -B ${work}/build -DCMAKE_CXX_COMPILER=${COMPILER}
    -DSOURCE_DIR=${SOURCE_DIR} -DLAPACK_LIBRARIES=${work}/libmock${bits}.so
    RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)
  if(bits EQUAL 32 AND failed)
    message(FATAL_ERROR "A LAPACK with 32-bit integers was refused:\n${output}")
  elseif(bits EQUAL 64 AND NOT (failed AND output MATCHES "takes 64-bit integers"))
    message(FATAL_ERROR "A LAPACK with 64-bit integers was not refused:\n${output}")
  endif()
endforeach()
