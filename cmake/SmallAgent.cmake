# Links `target` as a static agent, which must stay under 1.5 MB.
#
# The archives of zstd and the C library bring along code that they choose at run time, and which
# the agent never chooses. References to it are bound to abort() instead, so the linker leaves it
# out. A name that another version of a library lacks has no effect.
function(pathline_link_small_agent target)
    # wire/chunk.c compresses with the fast and lazy strategies, and without a dictionary.
    set(unused ZSTD_updateTree ZSTD_fillDoubleHashTable ZSTD_compressBlock_btultra2
               ZSTD_compressSuperBlock FSE_readNCount HUF_readStats)
    foreach(strategy doubleFast btopt btultra)
        list(APPEND unused ZSTD_compressBlock_${strategy} ZSTD_compressBlock_${strategy}_extDict
                           ZSTD_compressBlock_${strategy}_dictMatchState)
    endforeach()
    # The agent stays in the C locale, writes no wide streams, and asks no name service.
    list(APPEND unused __libc_dlopen_mode __libc_dlsym __libc_dlclose _nl_find_domain
                       _nl_load_domain __vfwprintf_internal __res_vinit _dl_mcount)
    list(TRANSFORM unused REPLACE ".+" "LINKER:--wrap=\\0,--defsym=__wrap_\\0=abort")
    # These would need that code, so a call to one fails to link.
    set(forbidden setlocale iconv_open dlopen getaddrinfo getpwnam getpwuid pthread_cancel)
    list(TRANSFORM forbidden PREPEND "LINKER:--wrap=")
    target_link_options(${target} PRIVATE -static -s LINKER:--gc-sections ${unused} ${forbidden})
endfunction()
