fathom_sources(sources .)
fathom_library(fathom_common ${sources})
set(SLURM_SYSCONFDIR /etc/slurm CACHE PATH "The folder that holds slurm.conf")
target_compile_definitions(fathom_common PRIVATE
  FATHOM_VERSION="${PROJECT_VERSION}" FATHOM_SLURM_SYSCONFDIR="${SLURM_SYSCONFDIR}")
target_link_libraries(fathom_common PUBLIC fmt::fmt tl::expected Threads::Threads ${CMAKE_DL_LIBS})

fathom_subdirectories()
