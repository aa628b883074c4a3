/* What this machine is. */
#include "base/host.h"

#include <link.h>
#include <stdio.h>
#include <sys/auxv.h>
#include <sys/utsname.h>

#include "base/file.h"

enum {
    NOTES_LIMIT = 1 << 20
};

struct pl_host pl_host_describe(void)
{
    struct pl_host host = {0};
    struct utsname names;
    if (uname(&names) == 0) {
        snprintf(host.name, sizeof host.name, "%s", names.nodename);
        snprintf(host.kernel_release, sizeof host.kernel_release, "%s", names.release);
    }
    return host;
}

struct pl_build_id pl_host_kernel_build_id(void)
{
    PL_AUTO_BUFFER struct pl_buffer notes = {0};
    pl_error_destroy(pl_file_load("/sys/kernel/notes", NOTES_LIMIT, &notes));
    return pl_build_id_from_notes(pl_buffer_bytes(&notes));
}

struct pl_bytes pl_host_vdso(void)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    const ElfW(Ehdr) *header = (const ElfW(Ehdr) *)getauxval(AT_SYSINFO_EHDR);
    if (!header)
        return (struct pl_bytes){0};
    return (struct pl_bytes){(const uint8_t *)header,
                             header->e_shoff + (size_t)header->e_shnum * header->e_shentsize};
}
