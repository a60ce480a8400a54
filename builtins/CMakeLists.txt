file(GLOB builtins_sources CONFIGURE_DEPENDS *.c)
add_library(builtins STATIC ${builtins_sources})
target_link_libraries(builtins PUBLIC support)
