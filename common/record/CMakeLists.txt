find_package(ZLIB REQUIRED)
pkg_check_modules(libacl REQUIRED IMPORTED_TARGET libacl)

fathom_sources(sources .)
fathom_library(fathom_record ${sources})
target_link_libraries(fathom_record PUBLIC fathom_common PRIVATE ZLIB::ZLIB PkgConfig::libacl)
