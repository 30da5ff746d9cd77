# Compiler settings, and one function for each kind of target that the project builds.
# The build folder is laid out like an installation: bin/, lib/fathom/ and share/fathom/.

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_C_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include_directories(${PROJECT_SOURCE_DIR})
add_compile_options(-Wall -Wextra -ffunction-sections -fdata-sections)
# Designated initializers leave members at their defaults on purpose.
add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Wno-missing-field-initializers>)
add_link_options(LINKER:--gc-sections,--as-needed)
if(FATHOM_WERROR)
  add_compile_options(-Werror)
endif()

# Every .cpp file of the given folders, which are relative to the current one.
function(fathom_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# fathom_unit_per_folder(TARGET SOURCE...): those in one folder compile, and are linted, as one unit,
# which reads their headers once.
function(fathom_unit_per_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(source IN LISTS ARGN)
    cmake_path(NORMAL_PATH source)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

function(fathom_sanitize target)
  if(FATHOM_SANITIZE)
    target_compile_options(${target} PRIVATE
      -g1 -fsanitize=${FATHOM_SANITIZE} -fno-sanitize-recover=all)
    target_link_options(${target} PUBLIC -fsanitize=${FATHOM_SANITIZE})
  endif()
endfunction()

# Installs a target in the folder where it was built, as part of the package that it belongs to.
function(fathom_install name folder)
  file(RELATIVE_PATH source ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
  if(source MATCHES "^(tests|contrib)")
    return()
  elseif(source MATCHES "^spank/(variance|shmem)")
    set(package ${CMAKE_MATCH_1})
  elseif(source MATCHES "^gres")
    set(package vfpga)
  elseif(name MATCHES "planner")
    set(package planner)
  elseif(name STREQUAL fathomd)
    set(package daemon)
  else()
    set(package base)
  endif()
  install(TARGETS ${name} DESTINATION ${folder} COMPONENT ${package})
endfunction()

# fathom_library(NAME SOURCE...): logic that the tools, plugins and tests link.
function(fathom_library name)
  add_library(${name} STATIC ${ARGN})
  fathom_sanitize(${name})
endfunction()

# fathom_module(NAME SOURCE...): lib/fathom/NAME.so, loaded by Slurm or into a job.
function(fathom_module name)
  add_library(${name} MODULE ${ARGN})
  set_target_properties(${name} PROPERTIES
    PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/fathom)
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL)
  fathom_install(${name} lib/fathom)
endfunction()

# fathom_program(NAME FOLDER SOURCE...): a program in that folder of the build.
function(fathom_program name folder)
  add_executable(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
  fathom_install(${name} ${folder})
endfunction()

# Adds each folder below the current one that has a CMakeLists.txt.
function(fathom_subdirectories)
  file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()

# For a module that every srun and every step loads, where loading libstdc++ would be most of
# the cost. SOURCE, which must call fmt::format, brings fmt's code along in place of its library.
function(fathom_self_contained name source)
  set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS FMT_HEADER_ONLY)
  target_link_options(${name} PRIVATE -static-libstdc++ -static-libgcc LINKER:-Bsymbolic)
endfunction()
