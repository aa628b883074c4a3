// Inlined functions that are local to their file, and so have no linkage name from GCC.
#include "burn.h"

namespace
{

struct Parser {
    __attribute__((always_inline)) static void step()
    {
        SPIN()
    }
};

struct Renderer {
    __attribute__((always_inline)) static void step()
    {
        SPIN()
    }
};

} // namespace

KEEP static void work()
{
    auto first = []() __attribute__((always_inline))
    {
        SPIN()
    };
    auto second = []() __attribute__((always_inline))
    {
        SPIN()
    };
    Parser::step();
    Renderer::step();
    first();
    second();
}

int main()
{
    FOR_MILLISECONDS (200)
        work();
    return 0;
}
