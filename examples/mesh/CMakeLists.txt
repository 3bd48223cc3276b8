# Reading, refining and the shell, which is all that nonzero-bench needs.
add_library(mesh_geometry STATIC)
target_include_directories(mesh_geometry PUBLIC ..)
target_link_libraries(mesh_geometry PUBLIC Nonzero::nonzero)
nonzero_add_host_sources(mesh_geometry mesh_geometry_host edges.cpp gmsh.cpp mesh.cpp shell.cpp)
target_include_directories(mesh_geometry_host PRIVATE ..)
target_compile_options(mesh_geometry_host PRIVATE $<$<CONFIG:Release>:-O2>)

add_library(mesh STATIC p1.cpp)
nonzero_own_target(mesh)
target_link_libraries(mesh PUBLIC mesh_geometry)
nonzero_add_host_sources(mesh mesh_host picture.cpp vtk.cpp)
target_include_directories(mesh_host PRIVATE ..)
