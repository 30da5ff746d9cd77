# A program of its own, so that neither hwloc nor UCX is loaded into a Slurm process.
pkg_check_modules(ucx REQUIRED IMPORTED_TARGET ucx)
find_library(UCT_LIBRARY uct HINTS ${ucx_LIBRARY_DIRS} REQUIRED)

fathom_library(fathom_shmem_nics choice.cpp topology.cpp)
target_link_libraries(fathom_shmem_nics PUBLIC fathom_common PkgConfig::hwloc)

fathom_program(nearest-nics lib/fathom main.cpp ucx_ports.cpp)
target_link_libraries(nearest-nics PRIVATE fathom_shmem_nics PkgConfig::ucx ${UCT_LIBRARY})
