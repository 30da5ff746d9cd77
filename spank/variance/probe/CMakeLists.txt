set(here ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(OUTPUT calls.inc DEPENDS calls.txt calls.cmake
  COMMAND ${CMAKE_COMMAND} -DLIST=${here}/calls.txt -DOUTPUT=calls.inc -P ${here}/calls.cmake)

fathom_sources(sources . ../../preload)
fathom_module(variance_probe ${sources} calls.inc)
target_include_directories(variance_probe SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
# As one unit, which is quicker to build, and lets the wrappers take in the recorder.
set_target_properties(variance_probe PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

include(../../preload/portable.cmake)
fathom_portable_preload(variance_probe)
