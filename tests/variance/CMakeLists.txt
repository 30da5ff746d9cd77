fathom_library(variance_simulation
  simulation.cpp ${PROJECT_SOURCE_DIR}/spank/variance/probe/track_writer.cpp)
target_link_libraries(variance_simulation PUBLIC fathom_variance)
fathom_unit_tests(variance variance_simulation)

fathom_program(variance-scale tests scale.cpp)
target_link_libraries(variance-scale PRIVATE variance_simulation)
fathom_program(variance-inspect tests inspect.cpp)
target_link_libraries(variance-inspect PRIVATE fathom_variance)

if(FATHOM_WITH_VARIANCE)
  add_subdirectory(counters)
  add_subdirectory(programs)
endif()

add_test(NAME variance/conda COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/get-conda-packages)
set_tests_properties(variance/conda PROPERTIES
  SKIP_RETURN_CODE 77 FIXTURES_SETUP conda ENVIRONMENT FATHOM_BUILD=${PROJECT_BINARY_DIR})
# The folder above defines these tests later.
cmake_language(DEFER DIRECTORY .. CALL set_tests_properties
  cluster/variance/containers PROPERTIES FIXTURES_REQUIRED conda)
