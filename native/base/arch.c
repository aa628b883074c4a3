/* Architecture names. */
#include "base/arch.h"

#include "base/text.h"

enum pl_arch pl_arch_from_name(const char *machine)
{
    if (pl_equals(machine, "x86_64"))
        return PL_ARCH_X86_64;
    if (pl_equals(machine, "aarch64") || pl_equals(machine, "arm64"))
        return PL_ARCH_AARCH64;
    if (pl_starts_with(machine, "arm"))
        return PL_ARCH_ARM;
    if (pl_equals(machine, "x86") || (machine[0] == 'i' && pl_ends_with(machine, "86")))
        return PL_ARCH_X86;
    return PL_ARCH_UNKNOWN;
}

const char *pl_arch_name(enum pl_arch arch)
{
    static const char *const names[] = {"unknown", "x86_64", "aarch64", "arm", "x86"};
    return names[(size_t)arch < PL_COUNT_OF(names) ? arch : PL_ARCH_UNKNOWN];
}

enum pl_arch pl_arch_32_bit(enum pl_arch arch)
{
    if (arch == PL_ARCH_X86_64)
        return PL_ARCH_X86;
    return arch == PL_ARCH_AARCH64 ? PL_ARCH_ARM : arch;
}

enum pl_arch pl_arch_host(void)
{
#if defined(__x86_64__)
    return PL_ARCH_X86_64;
#elif defined(__aarch64__)
    return PL_ARCH_AARCH64;
#elif defined(__arm__)
    return PL_ARCH_ARM;
#else
    return PL_ARCH_UNKNOWN;
#endif
}
