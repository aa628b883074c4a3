/* Two functions with the same code, which a linker may fold into one. Only the second runs. */
#include "burn.h"

void idle_twin(void);
void busy_twin(void);

KEEP void idle_twin(void)
{
    SPIN() /* line: idle */
}

KEEP void busy_twin(void)
{
    SPIN() /* line: busy */
}

int main(int count, char **words)
{
    if (count > 1 && words)
        idle_twin();
    FOR_MILLISECONDS (100)
        busy_twin();
    return 0;
}
