/* Loads, runs and unloads each LIBRARY FUNCTION pair in turn, and prints where each function was.
 */
#include <dlfcn.h>
#include <stdio.h>

#include "burn.h"

int main(int count, char **words)
{
    for (int i = 1; i + 1 < count; i += 2) {
        void *library = dlopen(words[i], RTLD_NOW);
        void (*work)(void) = NULL;
        if (library)
            *(void **)&work = dlsym(library, words[i + 1]);
        if (!work)
            return 1;
        printf("%p\n", *(void **)&work);
        FOR_MILLISECONDS (100)
            work();
        dlclose(library);
    }
    return 0;
}
