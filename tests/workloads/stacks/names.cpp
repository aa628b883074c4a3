// C++ names: a template's method, an overload, and a lambda that is not inlined.
#include "burn.h"

namespace game
{

void step(double seconds);
void step(int);

template <typename Number>
struct Body {
    __attribute__((always_inline)) void integrate(Number)
    {
        SPIN() /* line: integrate */
    }
};

KEEP void step(double seconds)
{
    Body<double>().integrate(seconds);
}

KEEP void step(int)
{
    auto draw = []() KEEP {
        SPIN() /* line: lambda */
    };
    draw();
    AFTER_CALL();
}

} // namespace game

int main()
{
    FOR_MILLISECONDS (80)
        game::step(0.5);
    FOR_MILLISECONDS (80)
        game::step(1);
    return 0;
}
