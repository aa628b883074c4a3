// A small library for the seeds: inlining, names in scopes, frames of several kinds, and calls out.
extern "C" int outside(void *);

namespace shapes
{

template <typename Number>
struct Box {
    Number width, height;
    __attribute__((always_inline)) Number area() const
    {
        return width * outside(nullptr);
    }
    Number volume(Number depth) const;
};

template <typename Number>
Number Box<Number>::volume(Number depth) const
{
    return __builtin_expect(depth < 0, 0) ? outside(&depth) : area() * depth;
}

template struct Box<int>;

} // namespace shapes

static inline __attribute__((always_inline)) int twice(const shapes::Box<int> &box)
{
    return box.area() + box.volume(2);
}

extern "C" int varies(int count)
{
    alignas(64) char aligned[64];
    return outside(__builtin_alloca(count)) + outside(aligned);
}

extern "C" float large(int count, float scale)
{
    shapes::Box<int> boxes[700];
    while (count-- > 0 && outside(boxes))
        scale += scale * static_cast<float>(twice(boxes[count]));
    return scale;
}

#ifdef __x86_64__
// Frame tables with expressions, as hand-written code and signal frames have them.
asm(".text; .globl by_hand; .type by_hand, @function; by_hand: .cfi_startproc; .cfi_signal_frame\n"
    ".cfi_escape 0x0f, 11, 0x77, 8, 0x80, 0, 0x3f, 0x1a, 0x3b, 0x2a, 0x33, 0x24, 0x22\n"
    ".cfi_escape 0x10, 3, 3, 0x77, 16, 0x06\n"
    ".cfi_escape 0x16, 6, 6, 0x12, 0x08, 8, 0x16, 0x1c, 0x1f\n"
    "mov $15, %rax; syscall; .cfi_endproc; .size by_hand, . - by_hand");
#endif
