fathom_sources(sources . ../slurm/gres)
fathom_module(gres_vfpga ${sources})
fathom_self_contained(gres_vfpga node.cpp)
target_compile_definitions(gres_vfpga PRIVATE
  STOCK_PLUGIN="${SLURM_PLUGIN_DIR}/select_cons_tres.so")
target_link_libraries(gres_vfpga PRIVATE slurm_headers fathom_vfpga)
target_link_options(gres_vfpga PRIVATE LINKER:-z,lazy)
