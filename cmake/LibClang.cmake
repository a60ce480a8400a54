# Finds one version of libclang, with the records and headers that belong to it.

set(NEONCHECK_CLANG 19 CACHE STRING "The major version of libclang to build against, 16 to 22")
set(NEONCHECK_LLVM_ROOT "" CACHE PATH "Where that LLVM is installed, if not in /usr/lib/llvm-N")

if(NEONCHECK_CLANG LESS 16 OR NEONCHECK_CLANG GREATER 22)
    message(FATAL_ERROR "NEONCHECK_CLANG is ${NEONCHECK_CLANG}, but must be from 16 to 22.")
endif()

set(llvm_root "${NEONCHECK_LLVM_ROOT}")
if(NOT llvm_root)
    set(llvm_root /usr/lib/llvm-${NEONCHECK_CLANG})
endif()
set(CLANG_RECORDS_DIR ${llvm_root}/include/clang/Basic)
set(CLANG_RESOURCE_DIR ${llvm_root}/lib/clang/${NEONCHECK_CLANG})
find_library(libclang_path NAMES clang-${NEONCHECK_CLANG} clang
    PATHS ${llvm_root}/lib NO_DEFAULT_PATH NO_CACHE)

foreach(needed "${libclang_path}" ${llvm_root}/include/clang-c/Index.h
        ${CLANG_RECORDS_DIR}/arm_neon.inc ${CLANG_RESOURCE_DIR}/include/arm_neon.h)
    if(NOT EXISTS "${needed}")
        message(FATAL_ERROR "libclang ${NEONCHECK_CLANG} is not complete in ${llvm_root} (${needed}). "
            "Install the package libclang-${NEONCHECK_CLANG}-dev, or set NEONCHECK_CLANG or "
            "NEONCHECK_LLVM_ROOT.")
    endif()
endforeach()

add_library(LibClang SHARED IMPORTED)
set_target_properties(LibClang PROPERTIES IMPORTED_LOCATION "${libclang_path}"
    INTERFACE_INCLUDE_DIRECTORIES ${llvm_root}/include)
