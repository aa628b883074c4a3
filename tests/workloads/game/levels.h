// Each level announces itself as the game starts.
#ifndef GAME_LEVELS_H
#define GAME_LEVELS_H

void add_level(unsigned (*play)(unsigned seed));

#endif
