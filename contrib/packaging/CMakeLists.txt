# What is installed beside the programs, and the packages: cpack -G DEB, or cpack -G RPM.

# The prefix is known only now: cmake --install and cpack can each choose another.
install(CODE "configure_file(${CMAKE_CURRENT_SOURCE_DIR}/fathomd.service.in
  ${CMAKE_CURRENT_BINARY_DIR}/fathomd.service @ONLY)" COMPONENT daemon)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/fathomd.service
  DESTINATION lib/systemd/system COMPONENT daemon)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/fathom DESTINATION share COMPONENT base)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/contrib/monitoring DESTINATION share/fathom COMPONENT base)
file(GLOB manual CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/*.md)
install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_DOCDIR}/docs COMPONENT base)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
  ${PROJECT_SOURCE_DIR}/COPYING DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT base)

set(CPACK_PACKAGE_CONTACT "The Fathom maintainers")
set(CPACK_PACKAGE_VENDOR ${CPACK_PACKAGE_CONTACT})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Plugins for Slurm: scheduling, variance, OpenSHMEM, FPGAs")
set(CPACK_PACKAGE_VERSION ${PROJECT_VERSION}+slurm${SLURM_VERSION})
set(CPACK_PACKAGING_INSTALL_PREFIX /usr)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_COMPONENTS_GROUPING IGNORE)

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION admin)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_BASE_PACKAGE_NAME ${PROJECT_NAME})
set(CPACK_DEBIAN_BASE_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_SOURCE_DIR}/base/postrm)
set(CPACK_DEBIAN_DAEMON_PACKAGE_CONTROL_EXTRA
  ${CMAKE_CURRENT_SOURCE_DIR}/daemon/postinst ${CMAKE_CURRENT_SOURCE_DIR}/daemon/prerm)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

set(CPACK_RPM_COMPONENT_INSTALL ON)
set(CPACK_RPM_MAIN_COMPONENT base)
set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE GPL-2.0-or-later)
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION /usr/lib/systemd /usr/lib/systemd/system
  /usr/share/bash-completion /usr/share/bash-completion/completions
  /usr/share/man /usr/share/man/man1 /usr/share/man/man5 /usr/share/man/man7 /usr/share/man/man8)
set(CPACK_RPM_BASE_POST_UNINSTALL_SCRIPT_FILE ${CMAKE_CURRENT_SOURCE_DIR}/base/postrm)
set(CPACK_RPM_DAEMON_POST_INSTALL_SCRIPT_FILE ${CMAKE_CURRENT_SOURCE_DIR}/daemon/postinst)
set(CPACK_RPM_DAEMON_PACKAGE_REQUIRES_POST /usr/sbin/useradd)
set(CPACK_RPM_DAEMON_PRE_UNINSTALL_SCRIPT_FILE ${CMAKE_CURRENT_SOURCE_DIR}/daemon/prerm)

# Any revision of this one Slurm release, from Debian's packages or from SchedMD's.
set(from "(>= ${SLURM_VERSION})")
set(below "(<< ${SLURM_VERSION}.0)")
set(CPACK_DEBIAN_BASE_PACKAGE_DEPENDS "slurm-wlm-basic-plugins ${from} | slurm-smd ${from}, \
slurm-wlm-basic-plugins ${below} | slurm-smd ${below}")
set(CPACK_RPM_BASE_PACKAGE_REQUIRES "slurm = ${SLURM_VERSION}")

set(CPACK_COMPONENT_BASE_DESCRIPTION "sfathom and the plugins that every host of the cluster loads")
macro(fathom_package name description)
  string(TOUPPER ${name} key)
  set(CPACK_COMPONENT_${key}_DESCRIPTION ${description})
  set(CPACK_DEBIAN_${key}_PACKAGE_DEPENDS "${PROJECT_NAME} (= ${CPACK_PACKAGE_VERSION})")
  set(CPACK_RPM_${key}_PACKAGE_REQUIRES "${PROJECT_NAME} = ${CPACK_PACKAGE_VERSION}")
endmacro()
fathom_package(planner "The planner, for hosts with slurmctld")
fathom_package(daemon "fathomd, for hosts with slurmctld or slurmd")
fathom_package(variance "The probe behind --variance, for compute nodes")
fathom_package(shmem "The library behind --shmem-contexts, for compute nodes")
fathom_package(vfpga "The OpenCL layer behind --gres=vfpga, for nodes with FPGA boards")
string(APPEND CPACK_DEBIAN_DAEMON_PACKAGE_DEPENDS ", passwd") # for useradd
# The loader loads the layer, and not the other way round, so no tool finds this need.
string(APPEND CPACK_DEBIAN_VFPGA_PACKAGE_DEPENDS ", ocl-icd-libopencl1 (>= 2.3.0)")
string(APPEND CPACK_RPM_VFPGA_PACKAGE_REQUIRES ", libOpenCL.so.1()(64bit)")

set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)
