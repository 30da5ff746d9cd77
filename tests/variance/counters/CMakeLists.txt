set(probe ${PROJECT_SOURCE_DIR}/spank/variance/probe)
fathom_program(variance-count tests
  count.cpp simulated_core.cpp ${probe}/counter_group.cpp ${probe}/counter_loader.cpp)
# Optimised as the probe is, for the sake of the stack.
target_compile_options(variance-count PRIVATE -O2)
target_link_options(variance-count PRIVATE LINKER:--wrap=syscall)

fathom_program(variance-encode tests encode.cpp)
target_link_libraries(variance-encode PRIVATE fathom_variance_encoding)

fathom_program(variance-rough tests rough.c)
target_link_libraries(variance-rough PRIVATE Threads::Threads)
