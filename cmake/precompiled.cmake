# For -DCMAKE_PROJECT_INCLUDE: compiles once the headers that common/ brings into nearly every
# source, which are two fifths of an unoptimised build. Any more would hide a missing #include.
function(fathom_precompile)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(precompiled OBJECT ${PROJECT_BINARY_DIR}/precompiled.cpp)
  target_link_libraries(precompiled PRIVATE fmt::fmt)
  fathom_sanitize(precompiled)
  target_precompile_headers(precompiled PRIVATE <chrono> <filesystem> <fmt/core.h> <tl/expected.hpp>)
  foreach(target fathom_common fathom_record fathom_variance fathom_shmem fathom_vfpga
                 fathom_planner sfathom_parts fathomd_parts)
    if(TARGET ${target})
      target_precompile_headers(${target} REUSE_FROM precompiled)
    endif()
  endforeach()
endfunction()

cmake_language(DEFER CALL fathom_precompile)
