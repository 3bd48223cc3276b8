include(CMakePackageConfigHelpers)
set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/Nonzero)

install(DIRECTORY include/ ${PROJECT_BINARY_DIR}/include/ TYPE INCLUDE PATTERN "*.in" EXCLUDE)
install(FILES README.md CHANGELOG.md CONTRIBUTING.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)
if(TARGET nonzero-bench)
  file(RELATIVE_PATH libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set_target_properties(nonzero-bench PROPERTIES INSTALL_RPATH "$ORIGIN/${libraries}")
  install(TARGETS nonzero-bench)
endif()

# CMake leaves folders inside the build tree, such as build/deps, out of an installed run path.
if(NONZERO_LIBRARY_TYPE STREQUAL "SHARED" AND Kokkos_DIR)
  get_target_property(kokkos_library ${NONZERO_KOKKOS_CORE} LOCATION)
  get_filename_component(kokkos_libraries ${kokkos_library} DIRECTORY)
  list(REMOVE_ITEM kokkos_libraries "" ${CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES})
  foreach(target nonzero nonzero_mpi nonzero_trilinos nonzero_c nonzero_petsc_pc nonzero-bench)
    if(TARGET ${target})
      set_property(TARGET ${target} APPEND PROPERTY INSTALL_RPATH ${kokkos_libraries})
    endif()
  endforeach()
endif()

configure_package_config_file(cmake/NonzeroConfig.cmake.in NonzeroConfig.cmake INSTALL_DESTINATION ${package_dir})
write_basic_package_version_file(NonzeroConfigVersion.cmake COMPATIBILITY ${NONZERO_COMPATIBILITY})
install(FILES ${PROJECT_BINARY_DIR}/NonzeroConfig.cmake ${PROJECT_BINARY_DIR}/NonzeroConfigVersion.cmake
        cmake/NonzeroKokkos.cmake cmake/NonzeroTwoKokkos.cmake cmake/NonzeroTwoMpis.cmake DESTINATION ${package_dir})

if(NONZERO_BUILD_C)
  include(cmake/PkgConfig.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_SOURCE_GENERATOR TGZ)
  set(CPACK_SOURCE_IGNORE_FILES "/\\\\.git/" "${PROJECT_SOURCE_DIR}/build[^/]*/")
  include(CPack)
endif()
