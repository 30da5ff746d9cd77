pkg_check_modules(libdw REQUIRED IMPORTED_TARGET libdw)
fathom_program(variance-sites lib/fathom main.cpp site_names.cpp)
target_link_libraries(variance-sites PRIVATE fathom_variance PkgConfig::libdw)
