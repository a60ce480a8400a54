# Finds the LLVM that libclang belongs to, for its assembler and disassembler, and that Clang's
# program, which preprocesses assembly files.

find_library(libllvm_path NAMES LLVM-${NEONCHECK_CLANG} LLVM
    PATHS ${llvm_root}/lib NO_DEFAULT_PATH NO_CACHE)
set(CLANG_PROGRAM ${llvm_root}/bin/clang)

foreach(needed "${libllvm_path}" ${llvm_root}/include/llvm-c/Disassembler.h ${CLANG_PROGRAM})
    if(NOT EXISTS "${needed}")
        message(FATAL_ERROR "LLVM ${NEONCHECK_CLANG} is not complete in ${llvm_root} (${needed}). "
            "Install the packages llvm-${NEONCHECK_CLANG}-dev and clang-${NEONCHECK_CLANG}.")
    endif()
endforeach()

# Without Clang's C++ library, each file's IR takes a run of the program.
file(GLOB CLANG_CPP_LIBRARY ${llvm_root}/lib/libclang-cpp.so.${NEONCHECK_CLANG}*)
list(POP_FRONT CLANG_CPP_LIBRARY CLANG_CPP_PATH)

add_library(LibLLVM SHARED IMPORTED)
set_target_properties(LibLLVM PROPERTIES IMPORTED_LOCATION "${libllvm_path}"
    INTERFACE_INCLUDE_DIRECTORIES ${llvm_root}/include)

# The C interface cannot list a back end's CPUs and features, and they change with each release.
set(llvm_names "")
foreach(back_end aarch64 arm)
    execute_process(COMMAND ${llvm_root}/bin/llvm-mc -triple=${back_end} -mattr=help /dev/null
        OUTPUT_QUIET ERROR_VARIABLE help COMMAND_ERROR_IS_FATAL ANY)
    string(REGEX MATCH "Available CPUs(.*)Available features(.*)" _ "${help}")
    set(cpus "${CMAKE_MATCH_1}")
    set(features "${CMAKE_MATCH_2}")
    foreach(kind cpus features)
        string(REGEX MATCHALL "\n  [^ ]+" names "${${kind}}")
        list(TRANSFORM names STRIP)
        list(JOIN names " " names)
        string(APPEND llvm_names
            "__extension__ static const char llvm_${back_end}_${kind}[] = \" ${names} \";\n")
    endforeach()
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/llvm_names.h CONTENT "${llvm_names}")
