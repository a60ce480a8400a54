add_executable(generate_acle_tables generator/main.c generator/header.c)
target_link_libraries(generate_acle_tables PRIVATE records)

set(clang_files ${CLANG_RESOURCE_DIR}/include/arm_acle.h
    ${CLANG_RECORDS_DIR}/BuiltinsAArch64.def ${CLANG_RECORDS_DIR}/BuiltinsARM.def)
set(tables ${PROJECT_BINARY_DIR}/generated/acle_tables.c)
add_custom_command(OUTPUT ${tables}
    COMMAND generate_acle_tables ${tables} ${clang_files}
    DEPENDS generate_acle_tables ${clang_files}
    COMMENT "Reading the ACLE records and header of Clang ${NEONCHECK_CLANG}"
    VERBATIM)
add_library(acle_tables OBJECT ${tables})
target_sources(builtins PRIVATE $<TARGET_OBJECTS:acle_tables>)
