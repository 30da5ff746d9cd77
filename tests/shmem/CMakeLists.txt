if(NOT FATHOM_WITH_SHMEM)
  return()
endif()
fathom_unit_tests(shmem fathom_shmem fathom_shmem_nics)
target_sources(shmem_tests PRIVATE ${PROJECT_SOURCE_DIR}/spank/shmem/preload/biased_lock.cpp)

# Preloads with a piece left out, on which the stress test has to fail.
fathom_shmem_objects(shmem_no_draining faulty/no_draining.cpp)
fathom_shmem_objects(shmem_no_progress faulty/no_progress.cpp)
fathom_shmem_preload(libshmem_no_draining shmem_no_draining shmem_progress)
fathom_shmem_preload(libshmem_no_progress shmem_ordering shmem_no_progress)

# Another vendor's library, and a program that loads it as Python would.
add_library(other_shmem SHARED programs/other_library.c)
fathom_module(other_module programs/other_module.c)
target_link_libraries(other_module PRIVATE other_shmem)
fathom_program(shmem-module-loader tests programs/module_loader.c)
set_target_properties(libshmem_no_draining libshmem_no_progress other_shmem other_module
  PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

if(TARGET openshmem)
  fathom_program(shmem-stress tests programs/stress.cpp programs/scenarios.cpp)
  fathom_program(shmem-every-call tests programs/every_call.cpp)
  fathom_program(shmem-endings tests programs/endings.c)
  fathom_program(shmem-heap-races tests programs/heap_races.c)
  fathom_program(shmem-profiled tests programs/profiled.c)
  fathom_program(shmem-patterns tests ../bench/shmem/patterns.cpp)
  fathom_program(shmem-start tests ../bench/shmem/start.c)
  target_compile_options(shmem-every-call PRIVATE -O0)
  foreach(program stress every-call endings heap-races profiled patterns start)
    target_link_libraries(shmem-${program} PRIVATE openshmem)
  endforeach()
endif()
