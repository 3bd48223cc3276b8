nonzero_add_library(fortran bindings.f90 matrices.f90 monitors.f90 nonzero.f90 passing.f90 solvers.f90 vectors.f90)
set(modules ${CMAKE_CURRENT_BINARY_DIR}/modules)
set_target_properties(nonzero_fortran PROPERTIES Fortran_MODULE_DIRECTORY ${modules} Fortran_PREPROCESS OFF)
target_include_directories(nonzero_fortran
  PUBLIC $<BUILD_INTERFACE:${modules}> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}/nonzero/fortran>
  PRIVATE . ${CMAKE_CURRENT_BINARY_DIR})
configure_file(version.inc.in version.inc)
target_link_libraries(nonzero_fortran PRIVATE Nonzero::c)
target_link_options(nonzero_fortran INTERFACE $<$<LINK_LANGUAGE:C,Fortran>:${NONZERO_LINK_WITHOUT_DRIVER}>)
target_compile_options(nonzero_fortran PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-std=f2008>)
install(DIRECTORY ${modules}/ DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nonzero/fortran)
