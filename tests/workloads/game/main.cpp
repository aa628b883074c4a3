// Plays every level in turn, for as many seconds of processor time as the argument says.
#include <cstdlib>
#include <ctime>
#include <vector>

#include "levels.h"

static std::vector<unsigned (*)(unsigned)> &levels()
{
    static std::vector<unsigned (*)(unsigned)> all;
    return all;
}

void add_level(unsigned (*play)(unsigned))
{
    levels().push_back(play);
}

int main(int count, char **words)
{
    long seconds = count > 1 ? std::strtol(words[1], nullptr, 10) : 1;
    unsigned seed = 2;
    while (std::clock() < seconds * CLOCKS_PER_SEC) {
        for (auto play : levels())
            seed = play(seed);
    }
    return seed == 1;
}
