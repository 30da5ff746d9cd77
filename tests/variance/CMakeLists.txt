fathom_program(variance-inspect tests inspect.cpp)
target_link_libraries(variance-inspect PRIVATE fathom_variance)

if(FATHOM_WITH_VARIANCE)
  add_subdirectory(programs)
endif()
