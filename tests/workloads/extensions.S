/* Instructions that only a recent disassembler knows. It is assembled and read, but never run. */
    .arch armv8.2-a+lse+sve
    .text
    .globl main
    .type main, %function
main:
    ldaddal w1, w2, [x0]
    casal x3, x4, [x0]
    whilelo p0.s, xzr, x1
    ld1w {z0.s}, p0/z, [x0]
    fmla z1.s, p0/m, z0.s, z0.s
    ret
    .size main, . - main
    .section .note.GNU-stack, "", %progbits
