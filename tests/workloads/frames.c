/* Functions with every kind of stack frame. It is compiled and read, but never run. */
#include <alloca.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define KEPT static __attribute__((noinline, used))

struct wide {
    long parts[9];
};

void (*volatile consume)(void *memory);
long (*volatile consume_many)(long, long, long, long, long, long, long, long, long, long, long);
long (*volatile consume_wide)(struct wide);
double (*volatile transform)(double);

KEPT int leaf(int value)
{
    return value * 3 + 1;
}

KEPT int tail_call(int value)
{
    return leaf(value ^ 0x12345678);
}

#define WITH_ARRAY(name, size)                                                                     \
    KEPT int name(int index)                                                                       \
    {                                                                                              \
        char array[size];                                                                          \
        consume(array);                                                                            \
        return array[index] + leaf(index);                                                         \
    }

WITH_ARRAY(small_array, 24)
WITH_ARRAY(medium_array, 700)
WITH_ARRAY(page_array, 4100)
WITH_ARRAY(large_array, 70004)
WITH_ARRAY(huge_array, 20000123)

KEPT long saves_registers(long a, long b, long c, long d)
{
    long sum = 0;
    for (long turn = 0; turn < a; turn++) {
        consume(&sum);
        sum += b * turn + (c ^ sum) + (d << turn);
    }
    return sum + a + b + c + d;
}

KEPT double saves_floats(double a, double b, double c)
{
    double first = transform(a * 1.23456789);
    double second = transform(b + first);
    return first * second * transform(c) + a + b;
}

KEPT long passes_on_stack(long a)
{
    return consume_many(a, 1, 2, 3, 4, 5, 6, 7, 8, a + 9, a * 10) + 1;
}

KEPT long passes_struct(const struct wide *wide)
{
    return consume_wide(*wide) + 1;
}

KEPT int late_prologue(int *cached)
{
    if (__builtin_expect(cached != NULL, 1))
        return *cached;
    int table[50];
    consume(table);
    return table[7];
}

KEPT int many_cases(int choice, int value)
{
    switch (choice) {
    case 0:
        return leaf(value) + 5;
    case 1:
        return small_array(value) * 7;
    case 2:
        return value << 3;
    case 3:
        return (int)consume_many(value, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10) - 2;
    case 4:
        return medium_array(value) ^ value;
    case 5:
        return value % 77;
    case 6:
        return tail_call(value + 1) | 9;
    default:
        return -1;
    }
}

KEPT int variadic(int count, ...)
{
    va_list arguments;
    va_start(arguments, count);
    int sum = 0;
    while (count-- > 0)
        sum += leaf(va_arg(arguments, int));
    va_end(arguments);
    return sum;
}

KEPT int variable_array(int size)
{
    char array[size]; /* NOLINT(clang-diagnostic-vla) */
    consume(array);
    return array[0];
}

KEPT int allocates(size_t size)
{
    char *memory = alloca(size);
    consume(memory);
    return memory[0];
}

KEPT size_t calls_library(const char *text)
{
    return strlen(text) + (size_t)strtol(text, NULL, 0);
}

int main(void)
{
    return 0;
}
