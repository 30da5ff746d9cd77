# Boards, their tenants and the broker. Each folder compiles as one unit, and a program links only
# the units that it calls.
fathom_sources(basics .)
fathom_sources(node node)
fathom_sources(broker broker)
list(FILTER basics EXCLUDE REGEX "/locality\\.cpp$")
fathom_library(fathom_vfpga ${basics} ${node} ${broker} locality.cpp)
target_link_libraries(fathom_vfpga PUBLIC fathom_common PRIVATE fathom_record PkgConfig::hwloc)
fathom_unit_per_folder(fathom_vfpga ${basics} ${node} ${broker})

if(FATHOM_WITH_VFPGA)
  find_package(OpenCL REQUIRED)

  # The layer goes into programs that bring their own C++ runtime, so it needs only libc.
  fathom_sources(layer layer)
  fathom_module(libfathom_vfpga_layer ${layer} board.cpp channel.cpp image.cpp ticket.cpp words.cpp
    ../common/files.cpp ../common/socket.cpp ../common/text.cpp)
  set_target_properties(libfathom_vfpga_layer PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  target_include_directories(libfathom_vfpga_layer SYSTEM PRIVATE ${OpenCL_INCLUDE_DIRS})
  target_link_libraries(libfathom_vfpga_layer PRIVATE
    fmt::fmt-header-only tl::expected Threads::Threads)
  target_link_options(libfathom_vfpga_layer PRIVATE -static-libstdc++ -static-libgcc
    LINKER:-z,defs,-z,nodelete,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/layer/exports.map)

  # What the SPANK plugin preloads on AMD's boards.
  cmake_path(REPLACE_FILENAME OpenCL_LIBRARY libOpenCL.so.1 OUTPUT_VARIABLE loader)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fathom)
  file(CREATE_LINK ${loader} ${PROJECT_BINARY_DIR}/lib/fathom/libOpenCL.so.1 SYMBOLIC)
  install(FILES ${PROJECT_BINARY_DIR}/lib/fathom/libOpenCL.so.1
    DESTINATION lib/fathom COMPONENT vfpga)
endif()
