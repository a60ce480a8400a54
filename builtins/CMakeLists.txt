# The generator shares the record parser with the library that it writes tables for.
file(GLOB records_sources CONFIGURE_DEPENDS
    records/*.c families/neon/type_code.c)
add_library(records STATIC ${records_sources})
target_link_libraries(records PUBLIC support)

file(GLOB generator_sources CONFIGURE_DEPENDS families/neon/generator/*.c)
add_executable(generate_tables ${generator_sources})
target_link_libraries(generate_tables PRIVATE records)

file(GLOB_RECURSE builtins_sources CONFIGURE_DEPENDS *.c)
list(REMOVE_ITEM builtins_sources ${records_sources})
list(FILTER builtins_sources EXCLUDE REGEX "/(records|families/[a-z]+)/generator/")
add_library(builtins STATIC ${builtins_sources})
target_link_libraries(builtins PUBLIC records)

# add_generated(NAME GENERATOR [WORDS WORD...] FILES FILE...) links in the source that
# `GENERATOR NAME.c WORD... FILE...` writes from files of Clang's.
function(add_generated name generator)
    cmake_parse_arguments(PARSE_ARGV 2 given "" "" "WORDS;FILES")
    set(source ${PROJECT_BINARY_DIR}/generated/${name}.c)
    add_custom_command(OUTPUT ${source}
        COMMAND ${generator} ${source} ${given_WORDS} ${given_FILES}
        DEPENDS ${generator} ${given_FILES}
        COMMENT "Writing ${name} from the files of Clang ${NEONCHECK_CLANG}"
        VERBATIM)
    set_source_files_properties(${source} PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)
    add_library(${name} OBJECT ${source})
    target_sources(builtins PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

add_generated(tables generate_tables FILES
    ${CLANG_RESOURCE_DIR}/include/arm_neon.h ${CLANG_RESOURCE_DIR}/include/arm_fp16.h
    ${CLANG_RECORDS_DIR}/arm_neon.inc ${CLANG_RECORDS_DIR}/arm_fp16.inc)

add_executable(embed_records records/generator/main.c)
target_link_libraries(embed_records PRIVATE records)

# embed_records(NAME FILE...) links in `const Registry *NAME(void)`, with the files' records.
function(embed_records name)
    add_generated(${name} embed_records WORDS ${name} FILES ${ARGN})
endfunction()

add_executable(generate_packed_tables
    families/packed/generator/main.c families/packed/generator/header.c)
target_link_libraries(generate_packed_tables PRIVATE records)

# pack_tables(NAME FAMILIES FILE...) links in the catalogs and records of headers of aliases. The
# generator's main.c explains the arguments.
function(pack_tables name families)
    add_generated(${name}_tables generate_packed_tables WORDS ${name} ${families} FILES ${ARGN})
endfunction()

file(GLOB family_lists CONFIGURE_DEPENDS families/*/CMakeLists.txt)
foreach(list ${family_lists})
    get_filename_component(folder ${list} DIRECTORY)
    add_subdirectory(${folder})
endforeach()
