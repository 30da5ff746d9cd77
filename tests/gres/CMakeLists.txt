if(NOT FATHOM_WITH_VFPGA)
  return()
endif()
find_package(OpenCL REQUIRED)

# The part of the layer that needs no OpenCL.
fathom_library(gate_logic ${PROJECT_SOURCE_DIR}/gres/layer/accounts.cpp
  ${PROJECT_SOURCE_DIR}/gres/layer/gate.cpp)
set_target_properties(gate_logic PROPERTIES UNITY_BUILD ON)
target_compile_options(gate_logic PRIVATE -O0)
target_link_libraries(gate_logic PUBLIC fathom_vfpga)
fathom_unit_tests(gres gate_logic)

foreach(program board-cases board-load image-tenant)
  string(REPLACE - _ source ${program})
  fathom_program(${program} tests programs/${source}.c)
  target_link_libraries(${program} PRIVATE OpenCL::OpenCL)
endforeach()
fathom_program(make-xclbin tests programs/make_xclbin.cpp)

# Linked as AMD's guides say, to the runtime itself.
find_library(XRT_OPENCL xilinxopencl REQUIRED)
fathom_program(image-tenant-direct tests programs/image_tenant.c)
target_link_libraries(image-tenant-direct PRIVATE ${XRT_OPENCL})
