# Finds a LAPACK that takes 32-bit integers.

# One with 64-bit integers links under the same names, and would end the program at the first call. Given such integers,
# it writes all of its status, and the other kind half. Where no program can be run, its name has to tell.
function(nonzero_lapack_is_wide result)
  set(source ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/lapack_width.cpp)
  file(WRITE ${source} [[
#include <cstdint>
#include <cstdio>
using Int = std::int64_t;
extern "C" void dsygv_(Int*, const char*, const char*, Int*, double*, Int*, double*, Int*, double*, double*, Int*, Int*,
                       std::size_t, std::size_t);
int main() {
  Int one = 1, work_size = 64, info = -1;
  double a = 1, b = 1, value = 0, work[64];
  dsygv_(&one, "V", "U", &one, &a, &one, &b, &one, &value, work, &work_size, &info, 1, 1);
  std::puts(info == 0 ? "wide integers" : "narrow integers");
}
]])
  set(output "")
  if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    try_run(nonzero_lapack_status nonzero_lapack_compiled ${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/lapack_width ${source}
      LINK_LIBRARIES ${ARGN} RUN_OUTPUT_VARIABLE output)
    unset(nonzero_lapack_status CACHE)
    unset(nonzero_lapack_compiled CACHE)
  endif()
  set(${result} FALSE PARENT_SCOPE)
  if(output MATCHES "wide integers" OR (NOT output MATCHES "narrow integers" AND
     (BLA_SIZEOF_INTEGER EQUAL 8 OR "${ARGN}" MATCHES "ilp64|(blas|lapack)_?64")))
    set(${result} TRUE PARENT_SCOPE)
  endif()
endfunction()

# FindLAPACK's own first choice is a threaded MKL, whose OpenMP runtime would fight Kokkos' for the cores.
function(nonzero_find_lapack)
  foreach(BLA_VENDOR ${BLA_VENDOR} Generic Intel10_64lp_seq All)
    if(NOT LAPACK_FOUND)
      find_package(LAPACK QUIET)
    endif()
  endforeach()
  if(LAPACK_FOUND)
    nonzero_lapack_is_wide(wide ${LAPACK_LIBRARIES})
    if(wide)
      message(FATAL_ERROR "This LAPACK takes 64-bit integers, and Nonzero needs one with 32-bit integers: "
        "${LAPACK_LIBRARIES}. In a new build folder, choose another with BLA_VENDOR or CMAKE_PREFIX_PATH, or set "
        "NONZERO_USE_LAPACK=OFF.")
    endif()
  endif()
  set(LAPACK_FOUND ${LAPACK_FOUND} PARENT_SCOPE)
  set(LAPACK_LIBRARIES ${LAPACK_LIBRARIES} PARENT_SCOPE)
endfunction()
