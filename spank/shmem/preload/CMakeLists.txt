include(../../preload/portable.cmake)

# fathom_shmem_objects(NAME SOURCE...)
function(fathom_shmem_objects name)
  add_library(${name} OBJECT ${ARGN})
  fathom_portable_preload(${name})
  target_compile_options(${name} PRIVATE -fno-semantic-interposition)
endfunction()

# fathom_shmem_preload(NAME OBJECTS...): the tests link some with a piece left out.
function(fathom_shmem_preload name)
  fathom_module(${name})
  fathom_portable_preload(${name})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_link_libraries(${name} PRIVATE shmem_wrappers ${ARGN})
endfunction()

fathom_sources(sources . ../../preload)
list(FILTER sources EXCLUDE REGEX "/(ordering|progress)\\.cpp$")
fathom_shmem_objects(shmem_wrappers ${sources})
fathom_shmem_objects(shmem_ordering ordering.cpp)
fathom_shmem_objects(shmem_progress progress.cpp)
fathom_shmem_preload(libfathom_shmem shmem_ordering shmem_progress)
