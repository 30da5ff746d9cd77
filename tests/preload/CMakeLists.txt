if(FATHOM_WITH_VARIANCE AND FATHOM_WITH_SHMEM)
  # 21110 is of a rare kind: it compares addresses of a function that only some take for libc's.
  add_test(NAME preload/differential COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run --first 21000)
  set_tests_properties(preload/differential PROPERTIES
    LABELS preload TIMEOUT 400 ENVIRONMENT FATHOM_BUILD=${PROJECT_BINARY_DIR})
endif()

# The test compiles these itself. This gives their flags to clang-tidy.
file(GLOB parts CONFIGURE_DEPENDS parts/*.c parts/*.cpp)
add_library(preload_parts OBJECT EXCLUDE_FROM_ALL ${parts})
target_compile_definitions(preload_parts PRIVATE _GNU_SOURCE)
target_compile_options(preload_parts PRIVATE -fno-builtin -fopenmp)
