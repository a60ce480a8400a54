# Tests need no registration: each unit/test_*.c and cli/test_*.py is found by its name.

add_subdirectory(fuzz)

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
find_program(TEST_PYTHON python3 HINTS /usr/bin)
if(NOT CMOCKA_FOUND OR NOT TEST_PYTHON)
    message(STATUS "The tests are left out: they need libcmocka-dev and python3.")
    return()
endif()

file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE driver PkgConfig::CMOCKA)
    # Otherwise our print_error would replace cmocka's own.
    target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
    add_test(NAME unit/${name} COMMAND ${name} WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    # That also hides from the leak check the option that sema/libclang/cpp_library.c gives it.
    set_tests_properties(unit/${name} PROPERTIES ENVIRONMENT ASAN_OPTIONS=intercept_tls_get_addr=0)
endforeach()

file(GLOB cli_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(source ${cli_tests})
    get_filename_component(name ${source} NAME_WE)
    add_test(NAME cli/${name} COMMAND ${TEST_PYTHON} -B -m unittest ${name}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
    set_tests_properties(cli/${name} PROPERTIES TIMEOUT 1200 ENVIRONMENT
        "NEONCHECK=${PROJECT_BINARY_DIR}/neoncheck;NEONCHECK_CLANG=${NEONCHECK_CLANG}")
endforeach()
# The longest start first, so that no core idles at the end.
set_tests_properties(cli/test_distribution cli/test_fixture_labels cli/test_gcc_verdicts
    cli/test_shortcuts PROPERTIES COST 100)

# `scripts/test -L quick`: under half a minute in all.
list(TRANSFORM unit_tests REPLACE ".*/(.*)\\.c$" "unit/\\1")
list(REMOVE_ITEM unit_tests unit/test_gcc)
set(quick_cli_tests config entries fixtures manual options reports)
list(TRANSFORM quick_cli_tests PREPEND cli/test_)
set_tests_properties(${unit_tests} ${quick_cli_tests} PROPERTIES LABELS quick)
