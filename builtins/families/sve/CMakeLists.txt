# Clang 16 has no SME, and no modes.
file(GLOB clang_files
    ${CLANG_RESOURCE_DIR}/include/arm_s[vm]e.h
    ${CLANG_RESOURCE_DIR}/include/arm_neon_sve_bridge.h
    ${CLANG_RECORDS_DIR}/BuiltinsAArch64NeonSVEBridge.def
    ${CLANG_RECORDS_DIR}/arm_s[vm]e_builtins*.inc
    ${CLANG_RECORDS_DIR}/arm_s[vm]e_sema_rangechecks.inc
    ${CLANG_RECORDS_DIR}/arm_s[vm]e_streaming_attrs.inc)
pack_tables(sve "sve:__builtin_sve_:arm_sve.h,arm_neon_sve_bridge.h sme:__builtin_sme_:arm_sme.h"
    ${clang_files})
