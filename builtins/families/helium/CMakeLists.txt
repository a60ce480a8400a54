pack_tables(helium "helium:__builtin_arm_mve_:arm_mve.h"
    ${CLANG_RESOURCE_DIR}/include/arm_mve.h
    ${CLANG_RECORDS_DIR}/arm_mve_builtins.inc ${CLANG_RECORDS_DIR}/arm_mve_builtin_sema.inc)
