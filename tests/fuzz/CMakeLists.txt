# Each fuzz_NAME.c is a libFuzzer program if NEONCHECK_FUZZ is on. Either way, it is a test that
# replays the files in inputs/NAME/.

file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz_*.c)
add_library(replay OBJECT EXCLUDE_FROM_ALL replay.c)
foreach(source ${fuzz_sources})
    get_filename_component(target ${source} NAME_WE)
    string(REGEX REPLACE "^fuzz_" "" name ${target})
    add_executable(${target} ${source})
    target_link_libraries(${target} PRIVATE driver)
    if(NEONCHECK_FUZZ)
        target_link_options(${target} PRIVATE -fsanitize=fuzzer)
    else()
        target_link_libraries(${target} PRIVATE replay)
    endif()
    file(GLOB inputs CONFIGURE_DEPENDS inputs/${name}/*)
    add_test(NAME fuzz/${name} COMMAND ${target} $<$<BOOL:${NEONCHECK_FUZZ}>:-runs=0> ${inputs}
        COMMAND_EXPAND_LISTS)
    set_tests_properties(fuzz/${name} PROPERTIES TIMEOUT 300)
endforeach()
