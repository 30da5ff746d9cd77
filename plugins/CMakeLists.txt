include(${PROJECT_SOURCE_DIR}/cmake/slurm.cmake)
fathom_subdirectories()
