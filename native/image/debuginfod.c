/* libdebuginfod is loaded only when it is needed: it brings in curl and some thirty other
 * libraries, which would take longer to load than a small analysis takes. */
#include "image/debuginfod.h"

#include <dlfcn.h>
#include <errno.h>
#include <string.h>

#include "base/file.h"

struct client;

struct library {
    struct client *(*begin)(void);
    int (*find)(struct client *client, const unsigned char *build_id, int size, char **path);
    void (*end)(struct client *client);
};

bool pl_debuginfod_is_configured(void)
{
    const char *servers = getenv("DEBUGINFOD_URLS");
    return servers && servers[strspn(servers, " ")];
}

static bool bind(void *handle, const char *name, void *function_pointer)
{
    void *address = handle ? dlsym(handle, name) : NULL;
    memcpy(function_pointer, &address, sizeof address);
    return address;
}

char *pl_debuginfod_fetch(const struct pl_build_id *build_id, enum pl_debuginfod_part part,
                          const char **refusal)
{
    void *handle = dlopen("libdebuginfod.so.1", RTLD_NOW | RTLD_NODELETE);
    const char *find = part == PL_DEBUGINFOD_EXECUTABLE ? "debuginfod_find_executable"
                                                        : "debuginfod_find_debuginfo";
    struct library library;
    struct client *client = NULL;
    if (bind(handle, "debuginfod_begin", &library.begin) && bind(handle, find, &library.find) &&
        bind(handle, "debuginfod_end", &library.end))
        client = library.begin();
    *refusal = "not asked, because libdebuginfod is not installed";
    char *path = NULL;
    if (client) {
        int fd = library.find(client, build_id->bytes, build_id->size, &path);
        *refusal = fd == -ENOENT ? "not there" : "no answer";
        pl_file_close(&fd);
        library.end(client);
    }
    if (handle)
        dlclose(handle);
    return path;
}
