add_executable(generate_acle_tables generator/main.c generator/header.c)
target_link_libraries(generate_acle_tables PRIVATE records)

add_generated(acle_tables generate_acle_tables FILES ${CLANG_RESOURCE_DIR}/include/arm_acle.h
    ${CLANG_RECORDS_DIR}/BuiltinsAArch64.def ${CLANG_RECORDS_DIR}/BuiltinsARM.def)
