# Unit tests (Catch2), tests on the throw-away cluster (bats), and benchmarks.
find_package(Catch2 REQUIRED)

add_library(test_main STATIC support/main.cpp)
target_link_libraries(test_main PUBLIC Catch2::Catch2 fathom_common)
target_compile_definitions(test_main PUBLIC FATHOM_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(test_main PUBLIC -O0)

add_custom_target(unit_tests)

# fathom_unit_tests(NAME LIBRARY...): the *_test.cpp files of this folder, as build/tests/NAME_tests.
# They compile as one unit, which reads Catch2's headers once.
function(fathom_unit_tests name)
  file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
  fathom_program(${name}_tests tests ${sources})
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_link_libraries(${name}_tests PRIVATE test_main ${ARGN})
  fathom_sanitize(${name}_tests)
  add_dependencies(unit_tests ${name}_tests)
  add_test(NAME unit/${name} COMMAND ${name}_tests)
  set_tests_properties(unit/${name} PROPERTIES LABELS unit TIMEOUT 300)
endfunction()

fathom_subdirectories()

# A line "# ctest: serial" marks a file whose tests need the CPUs to themselves.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.bats)
list(FILTER files EXCLUDE REGEX ^rehearsal/) # tests/rehearsal/run prepares for those
foreach(file IN LISTS files)
  string(REGEX REPLACE "\\.bats$" "" name ${file})
  string(REGEX REPLACE "/.*" "" label ${file})
  file(STRINGS ${file} serial REGEX "^# ctest: serial")
  add_test(NAME ${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run-bats ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  set_tests_properties(${name} PROPERTIES
    LABELS ${label} TIMEOUT 400 ENVIRONMENT FATHOM_BUILD=${PROJECT_BINARY_DIR})
  if(serial)
    set_tests_properties(${name} PROPERTIES RUN_SERIAL ON LABELS "${label};serial")
  endif()
endforeach()
