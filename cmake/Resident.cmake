# Builds the library that makes the clang program stay (sema/parse/resident), and lists its bytes,
# so that neoncheck remains one file.

if(CMAKE_SCRIPT_MODE_FILE)
    file(READ ${LIBRARY} bytes HEX)
    string(REGEX REPLACE "(..)" "0x\\1,\n" bytes "${bytes}")
    file(WRITE ${LISTING} "${bytes}")
    return()
endif()

add_library(resident_server MODULE sema/parse/resident/server.c)
# Clang's process has no sanitizer's run-time library.
target_compile_options(resident_server PRIVATE -fno-sanitize=all)
target_link_options(resident_server PRIVATE -fno-sanitize=all -s)
target_link_libraries(resident_server PRIVATE ${CMAKE_DL_LIBS})

set(resident_listing ${PROJECT_BINARY_DIR}/generated/resident_server.inc)
add_custom_command(OUTPUT ${resident_listing} DEPENDS resident_server ${CMAKE_CURRENT_LIST_FILE}
    COMMAND ${CMAKE_COMMAND} -DLIBRARY=$<TARGET_FILE:resident_server>
        -DLISTING=${resident_listing} -P ${CMAKE_CURRENT_LIST_FILE} VERBATIM)
