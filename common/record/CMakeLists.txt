find_package(ZLIB REQUIRED)
pkg_check_modules(libacl REQUIRED IMPORTED_TARGET libacl)

fathom_sources(sources .)
fathom_library(fathom_record ${sources})
# As one unit, it compiles in half the time.
set_target_properties(fathom_record PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(fathom_record PUBLIC fathom_common PRIVATE ZLIB::ZLIB PkgConfig::libacl)
