file(GLOB builtins_sources CONFIGURE_DEPENDS *.c)
add_library(builtins STATIC ${builtins_sources} ../support/arena.c)
target_link_libraries(builtins PUBLIC support)
