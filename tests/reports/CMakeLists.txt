fathom_library(reports_samples samples.cpp)
target_link_libraries(reports_samples PUBLIC fathom_record)
target_compile_options(reports_samples PUBLIC -O0) # they are compiled more often than run
fathom_unit_tests(reports reports_samples sfathom_parts)

fathom_program(reports-fill tests fill.cpp)
target_link_libraries(reports-fill PRIVATE reports_samples)

if(FATHOM_WITH_PLUGINS)
  add_library(reports-stopwatch MODULE stopwatch.c)
  target_link_libraries(reports-stopwatch PRIVATE slurm_headers)
  set_target_properties(reports-stopwatch PROPERTIES
    PREFIX "" C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
