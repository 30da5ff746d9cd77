# Programs that know nothing of Fathom, for the probe to be loaded into.
function(variance_program name source)
  fathom_program(variance-${name} tests ${source})
  target_link_libraries(variance-${name} PRIVATE ${ARGN})
  target_compile_definitions(variance-${name} PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
  target_compile_options(variance-${name} PRIVATE -g1)
endfunction()

pkg_check_modules(open_mpi REQUIRED IMPORTED_TARGET ompi-c)
pkg_check_modules(mpich REQUIRED IMPORTED_TARGET mpich)
find_package(OpenMP REQUIRED COMPONENTS CXX)

variance_program(solver-openmpi solver.cpp PkgConfig::open_mpi)
variance_program(solver-mpich solver.cpp PkgConfig::mpich)
variance_program(call-cost call_cost.cpp PkgConfig::open_mpi)
variance_program(footprint footprint.cpp PkgConfig::mpich)
variance_program(threads threads.cpp OpenMP::OpenMP_CXX)
variance_program(manners manners.c Threads::Threads)
variance_program(brief brief.c Threads::Threads)
variance_program(filtered filtered.c Threads::Threads ${CMAKE_DL_LIBS})
if(TARGET openshmem)
  variance_program(ring ring.cpp openshmem)
endif()

add_library(variance-disturb MODULE disturb.cpp)
set_target_properties(variance-disturb PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
