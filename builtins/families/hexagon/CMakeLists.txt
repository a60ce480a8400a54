# One .inc from Clang 20 on, and two .def files before.
file(GLOB records ${CLANG_RECORDS_DIR}/BuiltinsHexagon.* ${CLANG_RECORDS_DIR}/BuiltinsHexagonDep.def)
embed_records(hexagon_records ${records})

add_executable(generate_hexagon_macros generator/main.c)
target_link_libraries(generate_hexagon_macros PRIVATE support)
add_generated(hexagon_macros generate_hexagon_macros FILES
    ${CLANG_RESOURCE_DIR}/include/hexagon_protos.h
    ${CLANG_RESOURCE_DIR}/include/hvx_hexagon_protos.h)
