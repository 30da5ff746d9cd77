# fathom_portable_preload(TARGET): for a preload and the objects that go into it.
# It names no library and no symbol version, and calls only what every libc has, so that it loads
# into whatever a container holds. Without -O2 the C++ headers would call into libstdc++, and the
# wrappers of dlsym and dlmopen would not jump. Lazy binding would take kilobytes of the program's
# stack. Fewer segments make each exec cheaper.
function(fathom_portable_preload target)
  set(exports ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/exports.map)
  target_compile_options(${target} PRIVATE -O2 -fno-exceptions -fno-rtti -fno-stack-protector
    -ftls-model=initial-exec -fasynchronous-unwind-tables -fno-lto -U_FORTIFY_SOURCE
    -U_GLIBCXX_ASSERTIONS -foptimize-sibling-calls)
  target_link_options(${target} PRIVATE -nostdlib
    LINKER:-z,noseparate-code,-z,norelro,-z,now,-Bsymbolic,--version-script=${exports})
  set_property(TARGET ${target} APPEND PROPERTY LINK_DEPENDS ${exports})
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
    # The thunks have no landing pads.
    target_compile_options(${target} PRIVATE -mno-outline-atomics -mbranch-protection=none)
  endif()
endfunction()
