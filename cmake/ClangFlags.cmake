# Lists the -f and -m flags of the linked Clang, so that a mistyped one can be told from a real one.

find_file(clang_options Options.inc PATHS ${llvm_root}/include/clang/Options
    ${llvm_root}/include/clang/Driver NO_DEFAULT_PATH NO_CACHE REQUIRED)
file(READ ${clang_options} options)
# The spelling is "fname" in Clang 16, "-fname" in 19 and /* -fname */ in 22.
string(REGEX MATCHALL "\nOPTION\\([a-z_0-9]+, [^\"*,]*[\"*] ?-?[fm][-+_=a-zA-Z0-9.]+" options "${options}")
list(TRANSFORM options REPLACE "^.*[\"*] ?-?(.*)$" "\"-\\1\",\n")
list(JOIN options "" options)
file(CONFIGURE OUTPUT generated/clang_flags.inc CONTENT "${options}")
