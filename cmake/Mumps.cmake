# Finds MUMPS' shared libraries: those for one process, and those that call MPI. It is used where it is found, unless
# NONZERO_USE_MUMPS is off. If that is on, it is required.

# NONZERO_<each> is the file that is loaded, or empty.
set(NONZERO_MUMPS_LIBRARIES DMUMPS_SEQUENTIAL ZMUMPS_SEQUENTIAL DMUMPS_PARALLEL ZMUMPS_PARALLEL)

function(nonzero_find_mumps)
  set(CMAKE_FIND_LIBRARY_SUFFIXES ${CMAKE_SHARED_LIBRARY_SUFFIX})
  set(places HINTS ${MUMPS_ROOT} ENV MUMPS_ROOT PATH_SUFFIXES lib lib64 include)
  find_path(MUMPS_INCLUDE_DIR dmumps_c.h ${places} include/MUMPS MUMPS)
  if(NOT MUMPS_INCLUDE_DIR)
    return()
  endif()
  foreach(letter D Z)
    string(TOLOWER ${letter}mumps name)
    find_library(${letter}MUMPS_SEQ_LIBRARY ${name}_seq ${places})
    find_library(${letter}MUMPS_LIBRARY ${name} ${places})
    set(SEQUENTIAL ${${letter}MUMPS_SEQ_LIBRARY})
    set(PARALLEL ${${letter}MUMPS_LIBRARY})

    # MUMPS' own build gives both the same name. The sequential one comes with its stand-in for MPI.
    cmake_path(GET PARALLEL PARENT_PATH folder)
    file(GLOB stand_in ${folder}/libmpiseq.*)
    if(PARALLEL AND stand_in AND NOT SEQUENTIAL)
      set(SEQUENTIAL ${PARALLEL})
      set(PARALLEL "")
    elseif(NOT NONZERO_BUILD_MPI)
      set(PARALLEL "")
    endif()
    nonzero_loads_other_mpi(has_other_mpi ${PARALLEL})
    if(has_other_mpi)
      set(PARALLEL "")
      set(NONZERO_MUMPS_HAS_OTHER_MPI ON PARENT_SCOPE)
    endif()

    # The file's own name has the version, on which the layout of MUMPS' struct depends.
    foreach(kind SEQUENTIAL PARALLEL)
      if(${kind})
        file(REAL_PATH ${${kind}} path)
        set(NONZERO_${letter}MUMPS_${kind} ${path} PARENT_SCOPE)
      endif()
    endforeach()
  endforeach()
endfunction()

if(NONZERO_USE_MUMPS OR NOT DEFINED NONZERO_USE_MUMPS)
  nonzero_find_mumps()
  if(NONZERO_DMUMPS_SEQUENTIAL OR NONZERO_DMUMPS_PARALLEL)
    set(NONZERO_USE_MUMPS ON)
  elseif(NONZERO_USE_MUMPS)
    message(FATAL_ERROR "NONZERO_USE_MUMPS is on, but no shared MUMPS was found. Set MUMPS_ROOT to its prefix. On Debian, "
      "install libmumps-seq-dev.")
  endif()
endif()
