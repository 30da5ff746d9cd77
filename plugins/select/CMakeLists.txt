# select_cons_tres.so, which every Slurm program loads, and the core, which only slurmctld does.

# The wrapper exports whatever the stock plugin does, so the list follows Slurm's releases.
set(stock ${SLURM_PLUGIN_DIR}/select_cons_tres.so)
execute_process(COMMAND ${CMAKE_NM} --dynamic --defined-only ${stock}
  OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "select_p_[a-z_0-9]+" symbols "${symbols}")
list(TRANSFORM symbols REPLACE "(.+)" "FORWARD(\\1)\n")
string(JOIN "" forwarders ${symbols})
file(CONFIGURE OUTPUT forwarders.inc CONTENT "${forwarders}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${stock})

fathom_module(select_cons_tres wrapper.c)
target_include_directories(select_cons_tres PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(select_cons_tres PRIVATE STOCK_PLUGIN="${stock}")
target_link_libraries(select_cons_tres PRIVATE slurm_headers ${CMAKE_DL_LIBS})
target_link_options(select_cons_tres PRIVATE LINKER:-z,lazy,-z,noseparate-code,-Bsymbolic)

fathom_sources(sources .)
fathom_sources(slurm_sources ../slurm)
fathom_module(fathom_planner ${sources} ${slurm_sources})
fathom_unit_per_folder(fathom_planner ${sources} ${slurm_sources})
add_dependencies(select_cons_tres fathom_planner)
target_link_libraries(fathom_planner PRIVATE slurm_headers fathom_common)
# The planner's thread may outlive Slurm's dlclose.
target_link_options(fathom_planner PRIVATE LINKER:-z,nodelete,-Bsymbolic)
foreach(part record select vfpga)
  if(TARGET fathom_${part})
    target_link_libraries(fathom_planner PRIVATE fathom_${part})
  endif()
endforeach()
