pkg_check_modules(papi REQUIRED IMPORTED_TARGET papi)
fathom_module(variance_counters papi_counters.cpp)
target_link_libraries(variance_counters PRIVATE PkgConfig::papi)
# A program may bring an older libstdc++ than the one that this was built with.
target_compile_options(variance_counters PRIVATE -fno-exceptions -fno-rtti)
