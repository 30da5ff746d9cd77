fathom_sources(sources analysis)
fathom_library(fathom_variance ${sources})
target_link_libraries(fathom_variance
  PUBLIC fathom_common $<TARGET_NAME_IF_EXISTS:fathom_record> PRIVATE PkgConfig::hwloc)
# Its files share most of their headers.
set_target_properties(fathom_variance PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
# The SPANK plugin links these, and must get no hwloc with them.
set_source_files_properties(analysis/packing.cpp analysis/profile.cpp analysis/without_profile.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(FATHOM_WITH_VARIANCE)
  fathom_subdirectories()
endif()
