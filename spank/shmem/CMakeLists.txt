fathom_sources(sources .)
fathom_library(fathom_shmem ${sources})
target_link_libraries(fathom_shmem PUBLIC fathom_common fathom_record)

if(FATHOM_WITH_SHMEM)
  fathom_subdirectories()
endif()
