# Scheduling: one library from this folder and each folder below it. A folder that needs more
# than its sources says so in a CMakeLists.txt of its own.
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(ZLIB REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
fathom_library(fathom_select ${sources})
fathom_unit_per_folder(fathom_select ${sources})
target_link_libraries(fathom_select
  PUBLIC fathom_common
  PRIVATE Eigen3::Eigen ZLIB::ZLIB nlohmann_json::nlohmann_json)
if(FATHOM_SANITIZE)
  # Its tests replay workloads and train networks, which takes minutes without this.
  target_compile_options(fathom_select PRIVATE -O1)
endif()

fathom_subdirectories()
