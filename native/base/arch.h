/* The processor architectures that Pathline tells apart. The numbers are stored in files. */
#ifndef PL_BASE_ARCH_H
#define PL_BASE_ARCH_H

enum pl_arch {
    PL_ARCH_UNKNOWN = 0,
    PL_ARCH_X86_64 = 1,
    PL_ARCH_AARCH64 = 2,
    PL_ARCH_ARM = 3, /* 32-bit: Arm and Thumb code */
    PL_ARCH_X86 = 4,
};

/* From the machine name that uname gives. */
enum pl_arch pl_arch_from_name(const char *machine);
const char *pl_arch_name(enum pl_arch arch);
/* The architecture of the 32-bit programs that a kernel of `arch` runs. */
enum pl_arch pl_arch_32_bit(enum pl_arch arch);
/* What this program was built for. */
enum pl_arch pl_arch_host(void);

#endif
