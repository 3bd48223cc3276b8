# Installs Nonzero on a mock of Trilinos. What it installs must state the changelog's newest version, and its package
# must refuse all that the shared libraries' SOVERSION does.
include(${CMAKE_CURRENT_LIST_DIR}/configure.cmake)

run(${nonzero} -B build -DKokkos_ROOT=${mock})
file(TOUCH ${work}/build/src/libnonzero.a ${work}/build/src/c/libnonzero_c.a)
set(prefix ${work}/installed)
run(${CMAKE_COMMAND} --install build --prefix ${prefix})

file(STRINGS ${prefix}/share/doc/Nonzero/CHANGELOG.md output REGEX "^## " LIMIT_COUNT 1)
expect("^## [0-9]+\\.[0-9]+\\.[0-9]+$")
string(REGEX MATCH "([0-9]+)\\.([0-9]+)\\.([0-9]+)" version "${output}")
set(major ${CMAKE_MATCH_1})
set(minor ${CMAKE_MATCH_2})
set(patch ${CMAKE_MATCH_3})

file(STRINGS ${prefix}/lib/pkgconfig/nonzero.pc output REGEX "^Version: ")
expect("^Version: ${version}$")

file(WRITE ${work}/version.c "#include <nonzero.h>
is NONZERO_VERSION NONZERO_VERSION_MAJOR NONZERO_VERSION_MINOR NONZERO_VERSION_PATCH\n")
foreach(language c c++)
  run(cc -E -P -I${prefix}/include -x ${language} version.c)
  expect(" is \"${version}\" ${major} ${minor} ${patch} $")
endforeach()

set(output ${SOVERSION})
expect("^${major}\\.${minor}$")

set(asking ${user} -B user -DNonzero_ROOT=${prefix})
run(${asking} -DWANTED=${major}.${minor})
run(${asking} -DWANTED=${version})
math(EXPR next_minor "${minor} + 1")
math(EXPR next_patch "${patch} + 1")
foreach(wanted 0.1 ${major}.${next_minor} ${major}.${minor}.${next_patch})
  expect_refusal("compatible with requested version \"${wanted}\".*version: ${version}" ${asking} -DWANTED=${wanted})
endforeach()
file(REMOVE_RECURSE ${work})
