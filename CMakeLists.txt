cmake_minimum_required(VERSION 3.20)
project(neoncheck VERSION 0.2.0 LANGUAGES C DESCRIPTION "A checker for Arm NEON code")

option(NEONCHECK_WERROR "Treat compiler warnings as errors" OFF)
option(NEONCHECK_FUZZ "Link tests/fuzz with libFuzzer, ASan and UBSan; needs Clang" OFF)
set(NEONCHECK_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(CTest)
include(cmake/LibClang.cmake)
include(cmake/LibLLVM.cmake)
include(cmake/ClangFlags.cmake)
find_package(PkgConfig REQUIRED)
pkg_check_modules(JANSSON REQUIRED IMPORTED_TARGET jansson)
pkg_check_modules(LIBELF REQUIRED IMPORTED_TARGET libelf libdw)
pkg_check_modules(LIBARCHIVE REQUIRED IMPORTED_TARGET libarchive)
pkg_check_modules(XXHASH REQUIRED IMPORTED_TARGET libxxhash)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wstrict-prototypes
    -Wmissing-prototypes -Wno-missing-field-initializers $<$<BOOL:${NEONCHECK_WERROR}>:-Werror>)
if(NEONCHECK_FUZZ)
    if(NOT CMAKE_C_COMPILER_ID MATCHES Clang)
        message(FATAL_ERROR "NEONCHECK_FUZZ needs Clang: set CMAKE_C_COMPILER, or run scripts/fuzz.")
    endif()
    set(NEONCHECK_SANITIZE address,undefined,fuzzer-no-link)
endif()
if(NEONCHECK_SANITIZE)
    add_compile_definitions(NEONCHECK_SANITIZED)
    add_compile_options(-g -fsanitize=${NEONCHECK_SANITIZE} -fno-sanitize-recover=all)
    add_link_options(-fsanitize=${NEONCHECK_SANITIZE})
endif()
include_directories(${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/generated)
configure_file(cmake/build_info.h.in generated/build_info.h)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(support STATIC ${support_sources})

add_subdirectory(builtins)

file(GLOB_RECURSE sema_sources CONFIGURE_DEPENDS sema/*.c)
add_library(sema STATIC ${sema_sources})
target_link_libraries(sema PUBLIC builtins LibClang LibLLVM PkgConfig::LIBELF PkgConfig::XXHASH
    ${CMAKE_DL_LIBS} PkgConfig::LIBARCHIVE -l:libstdc++.so.6) # for its demangler; LLVM loads it anyway

file(GLOB_RECURSE driver_sources CONFIGURE_DEPENDS driver/*.c)
list(FILTER driver_sources EXCLUDE REGEX "/driver/main\\.c$")
add_library(driver STATIC ${driver_sources})
target_link_libraries(driver PUBLIC sema PkgConfig::JANSSON)

add_executable(neoncheck driver/main.c)
target_link_libraries(neoncheck PRIVATE driver)

include(cmake/Install.cmake)

if(BUILD_TESTING)
    add_subdirectory(tests)
endif()
