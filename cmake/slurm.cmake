# Finds Slurm's configured source tree and proves that it matches the installed Slurm. Defines
#   slurm_headers          a target with the tree on its include path
#   SLURM_VERSION          such as 22.05.8
#   SLURM_PLUGIN_DIR       the folder with Slurm's own plugins

set(SLURM_SOURCE_DIR "" CACHE PATH "The source tree that the installed Slurm was built from")
set(SLURM_BUILD_DIR "" CACHE PATH "Where Slurm's configure ran, if not in SLURM_SOURCE_DIR")
set(remedy "Run contrib/build, which gets the source of Debian's Slurm, or pass "
  "-DSLURM_SOURCE_DIR= with the configured source tree that the installed Slurm was built from.")

set(configured ${SLURM_SOURCE_DIR})
if(SLURM_BUILD_DIR)
  set(configured ${SLURM_BUILD_DIR})
endif()
if(NOT EXISTS ${SLURM_SOURCE_DIR}/src/slurmctld/slurmctld.h)
  message(FATAL_ERROR "Slurm's source is not in SLURM_SOURCE_DIR='${SLURM_SOURCE_DIR}'. " ${remedy})
endif()
if(NOT EXISTS ${configured}/config.h)
  message(FATAL_ERROR "${configured} has no config.h. Run Slurm's configure there with the options "
    "of the installed Slurm, or name the folder where it ran with -DSLURM_BUILD_DIR=.")
endif()

file(STRINGS ${configured}/config.h SLURM_VERSION REGEX "define SLURM_VERSION_STRING ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" SLURM_VERSION "${SLURM_VERSION}")

# The daemons print their version without reading a configuration; the clients do not.
find_program(SLURM_DAEMON NAMES slurmctld slurmd PATHS /usr/sbin /usr/local/sbin
  DOC "slurmctld or slurmd of the installed Slurm")
if(NOT SLURM_DAEMON)
  message(FATAL_ERROR "Neither slurmctld nor slurmd is on PATH; name one with -DSLURM_DAEMON=.")
endif()
execute_process(COMMAND ${SLURM_DAEMON} -V OUTPUT_VARIABLE installed)
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" installed "${installed}")
if(NOT installed STREQUAL SLURM_VERSION)
  message(FATAL_ERROR "${SLURM_DAEMON} is Slurm ${installed}, but ${SLURM_SOURCE_DIR} holds Slurm "
    "${SLURM_VERSION}, and Slurm's structures change even between micro releases. " ${remedy})
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${SLURM_DAEMON} ${configured}/config.h)

cmake_path(GET SLURM_DAEMON PARENT_PATH slurm_prefix)
cmake_path(GET slurm_prefix PARENT_PATH slurm_prefix)
find_path(SLURM_PLUGIN_DIR select_cons_tres.so REQUIRED NO_DEFAULT_PATH PATHS ${slurm_prefix}
  PATH_SUFFIXES lib/${CMAKE_LIBRARY_ARCHITECTURE}/slurm-wlm lib64/slurm lib/slurm
  DOC "The folder with Slurm's own plugins")
message(STATUS "Building for Slurm ${SLURM_VERSION}, with its plugins in ${SLURM_PLUGIN_DIR}")

add_library(slurm_headers INTERFACE)
target_include_directories(slurm_headers SYSTEM INTERFACE ${configured} ${SLURM_SOURCE_DIR})

# For sfathom check and contrib/cluster.
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/lib/fathom/built-for.conf
  CONTENT "SlurmVersion=${SLURM_VERSION}\nSlurmPluginDir=${SLURM_PLUGIN_DIR}\n")
install(FILES ${PROJECT_BINARY_DIR}/lib/fathom/built-for.conf DESTINATION lib/fathom COMPONENT base)
