find_package(ZLIB REQUIRED)
pkg_check_modules(libacl REQUIRED IMPORTED_TARGET libacl)

fathom_sources(sources .)
list(FILTER sources EXCLUDE REGEX "/access\\.cpp$") # only what keeps records needs libacl
fathom_library(fathom_common ${sources})
set(SLURM_SYSCONFDIR /etc/slurm CACHE PATH "The folder that holds slurm.conf")
target_compile_definitions(fathom_common PRIVATE
  FATHOM_VERSION="${PROJECT_VERSION}" FATHOM_SLURM_SYSCONFDIR="${SLURM_SYSCONFDIR}")
target_link_libraries(fathom_common
  PUBLIC fmt::fmt tl::expected Threads::Threads ${CMAKE_DL_LIBS}
  PRIVATE nlohmann_json::nlohmann_json)

fathom_sources(sources record spool store)
fathom_library(fathom_record access.cpp ${sources})
# As one unit, it compiles in half the time.
set_target_properties(fathom_record PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(fathom_record PUBLIC fathom_common PRIVATE ZLIB::ZLIB PkgConfig::libacl)
