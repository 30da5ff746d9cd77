fathom_unit_tests(simulation fathom_select)

# For differential/run.
fathom_program(simulate_case tests differential/simulate_case.cpp)
target_link_libraries(simulate_case PRIVATE fathom_select nlohmann_json::nlohmann_json)
target_compile_options(simulate_case PRIVATE -O0)
add_library(held_clock MODULE differential/held_clock.cpp)
set_target_properties(held_clock PROPERTIES
  PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
