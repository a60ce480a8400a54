# What `cmake --install` and `cpack` ship. Nothing installed refers to the prefix or the build.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(staging ${PROJECT_BINARY_DIR}/packaging)
set(CMAKE_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE
    GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# Sets `result` to what `pattern` captures in each row of a table, joined by spaces.
function(names_in_table result table pattern)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
    file(READ ${table} text)
    string(REGEX MATCHALL "${pattern}" names "${text}")
    list(TRANSFORM names REPLACE "${pattern}" "${ARGN}\\1")
    list(REMOVE_DUPLICATES names)
    list(JOIN names " " names)
    set(${result} "${names}" PARENT_SCOPE)
endfunction()

names_in_table(DEVICES data/devices.def "\nDEVICE\\(\"([^\"]+)\"")
names_in_table(GCC_RELEASES data/gcc/releases.def "\nGCC_RELEASE\\([A-Z0-9_]+, ([0-9]+)" gcc-)
set(ARCHITECTURES "armv7-a armv8-a armv8.1-a armv8.2-a armv8.3-a armv8.4-a armv8.5-a armv8.6-a armv9-a")
configure_file(packaging/neoncheck.1 ${staging}/neoncheck.1 @ONLY)
configure_file(packaging/neoncheck.bash ${staging}/neoncheck @ONLY)
configure_file(packaging/neoncheck.zsh ${staging}/_neoncheck @ONLY)

# Sets `result` to the comment that opens a header, which holds its licence.
function(opening_notice result header)
    file(READ ${header} text LIMIT 4096)
    string(FIND "${text}" "*/" end)
    string(SUBSTRING "${text}" 0 ${end} text)
    string(REGEX REPLACE "(^/|\n )\\*(=[^\n]*)? ?" "\n" text "${text}")
    string(STRIP "${text}" text)
    set(${result} "${text}" PARENT_SCOPE)
endfunction()

find_file(UTHASH_HEADER uthash.h REQUIRED)
opening_notice(UTHASH_NOTICE ${UTHASH_HEADER})
opening_notice(NEON_HEADER_NOTICE ${CLANG_RESOURCE_DIR}/include/arm_neon.h)
configure_file(packaging/copyright.in ${staging}/copyright @ONLY)

if(NEONCHECK_LLVM_ROOT)
    set_target_properties(neoncheck PROPERTIES INSTALL_RPATH ${NEONCHECK_LLVM_ROOT}/lib)
endif()
install(TARGETS neoncheck EXPORT neoncheck-targets)
install(FILES ${staging}/neoncheck.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ${staging}/neoncheck DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES ${staging}/_neoncheck DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
install(DIRECTORY data/schemas DESTINATION ${CMAKE_INSTALL_DATADIR}/neoncheck)
install(DIRECTORY docs/ TYPE DOC)
install(FILES ${staging}/copyright CHANGELOG.md TYPE DOC)

# The program runs on the host, so the package must also suit a project that builds for 32-bit Arm.
set(package_folder ${CMAKE_INSTALL_DATADIR}/cmake/neoncheck)
write_basic_package_version_file(${staging}/neoncheck-config-version.cmake
    COMPATIBILITY SameMajorVersion ARCH_INDEPENDENT)
install(EXPORT neoncheck-targets NAMESPACE neoncheck:: DESTINATION ${package_folder})
install(FILES packaging/neoncheck-config.cmake ${staging}/neoncheck-config-version.cmake
    DESTINATION ${package_folder})

set(CPACK_GENERATOR DEB)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The neoncheck maintainers" CACHE STRING "The package's maintainer")
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/packaging/debian-layout.cmake)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Finds missing features, bad immediates, wrong loops and portability faults in
Arm vector code, and proves that its kernels are chosen by the right CPU tests,
on any host and with no cross toolchain.")
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
# dpkg-shlibdeps finds libclang1-N and the other libraries, but not Clang's program and headers.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libclang-common-${NEONCHECK_CLANG}-dev, clang-${NEONCHECK_CLANG}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libc6-dev, g++ | libstdc++-dev")
include(CPack)
