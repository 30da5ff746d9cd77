# A program of its own, so that PAPI is loaded into neither Slurm's processes nor the job's.
pkg_check_modules(papi REQUIRED IMPORTED_TARGET papi)
find_library(PFM_LIBRARY pfm HINTS ${papi_LIBRARY_DIRS} REQUIRED)

fathom_library(fathom_variance_encoding encoding.cpp)
target_link_libraries(fathom_variance_encoding PRIVATE PkgConfig::papi ${PFM_LIBRARY})

fathom_program(variance-events lib/fathom main.cpp ../probe/counter_group.cpp)
target_link_libraries(variance-events PRIVATE fathom_common fathom_variance_encoding)
