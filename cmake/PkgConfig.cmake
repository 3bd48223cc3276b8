# nonzero.pc and nonzero-fortran.pc, with which a C or Fortran compiler alone builds a program.

# Appends to `flags` the linker's arguments for `items` and all that they link, each after its last user.
function(nonzero_link_flags items)
  foreach(item IN LISTS items)
    string(REGEX REPLACE "^\\$<LINK_ONLY:(.*)>$" "\\1" item "${item}")
    set(further "")
    if(TARGET "${item}")
      get_target_property(type ${item} TYPE)
      get_target_property(imported ${item} IMPORTED)
      get_target_property(further ${item} INTERFACE_LINK_LIBRARIES)
      if(type STREQUAL "INTERFACE_LIBRARY")
        set(item "")
      elseif(imported)
        get_target_property(item ${item} LOCATION)
      else()
        get_target_property(name ${item} NAME)
        set(item -l${name})
      endif()
    elseif(item MATCHES "[<>@]")
      set(item "")
    elseif(NOT item MATCHES "^[-/]")
      set(item -l${item})
    endif()
    list(REMOVE_ITEM flags "${item}")
    list(APPEND flags ${item})
    if(further)
      nonzero_link_flags("${further}")
    endif()
  endforeach()
  set(flags "${flags}" PARENT_SCOPE)
endfunction()

if(NONZERO_LIBRARY_TYPE STREQUAL "SHARED")
  set(flags -lnonzero_c ${NONZERO_LINK_WITHOUT_DRIVER})
else()
  set(flags "")
  nonzero_link_flags(nonzero_c)
  if("OPENMP" IN_LIST Kokkos_DEVICES)
    find_package(OpenMP REQUIRED COMPONENTS CXX)
    list(APPEND flags ${OpenMP_CXX_LIBRARIES})
  endif()
  set(runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
  list(TRANSFORM runtime PREPEND -l)
  list(APPEND flags ${runtime} -pthread)
endif()
foreach(flag IN LISTS flags)
  if(flag MATCHES "^(/.*)/[^/]*\\.so[.0-9]*$" AND NOT CMAKE_MATCH_1 IN_LIST CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES)
    list(APPEND flags -Wl,-rpath,${CMAKE_MATCH_1})
  endif()
endforeach()
list(JOIN flags " " flags)

function(nonzero_write_pc name language lines)
  file(RELATIVE_PATH includes ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${name}.pc CONTENT "libdir=\${pcfiledir}/..
includedir=\${libdir}/${includes}

Name: ${name}
Description: ${PROJECT_DESCRIPTION}, from ${language}
Version: ${PROJECT_VERSION}
${lines}
")
  install(FILES ${PROJECT_BINARY_DIR}/${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endfunction()

nonzero_write_pc(nonzero C "Cflags: -I\${includedir}\nLibs: -L\${libdir} -Wl,-rpath,\${libdir} ${flags}")
if(TARGET nonzero_fortran)
  nonzero_write_pc(nonzero-fortran Fortran
    "Requires: nonzero\nCflags: -I\${includedir}/nonzero/fortran\nLibs: -L\${libdir} -lnonzero_fortran")
endif()
