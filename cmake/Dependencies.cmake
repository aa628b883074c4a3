# The libraries that the host side needs, each as the target ext::NAME.
find_package(Threads REQUIRED)

function(pathline_dependency name header package)
    find_path(PATHLINE_${name}_INCLUDE ${header})
    find_library(PATHLINE_${name}_LIBRARY NAMES ${name})
    if(NOT PATHLINE_${name}_INCLUDE OR NOT PATHLINE_${name}_LIBRARY)
        message(FATAL_ERROR "lib${name} is missing. Install ${package}, or run ./dev build.")
    endif()
    add_library(ext::${name} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(ext::${name} PROPERTIES
        IMPORTED_LOCATION ${PATHLINE_${name}_LIBRARY}
        INTERFACE_INCLUDE_DIRECTORIES ${PATHLINE_${name}_INCLUDE})
endfunction()

pathline_dependency(elf libelf.h libelf-dev)
pathline_dependency(dw elfutils/libdw.h libdw-dev)
pathline_dependency(z zlib.h zlib1g-dev)
pathline_dependency(deflate libdeflate.h libdeflate-dev)
pathline_dependency(zstd zstd.h libzstd-dev)
pathline_dependency(lzma lzma.h liblzma-dev)
pathline_dependency(iberty libiberty/demangle.h libiberty-dev)
pathline_dependency(unwind-generic libunwind.h libunwind-dev)
