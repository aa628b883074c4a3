/* Finds moved sources by substituting prefixes and by searching folders. */
#include "query/source_files.h"

#include "base/file.h"
#include "base/text.h"
#include "base/typed.h"
#include "query/facts.h"

enum {
    MAX_SOURCE_SIZE = 64 << 20
};

static bool starts_component(const char *path, size_t offset)
{
    return offset == 0 || path[offset - 1] == '/';
}

/* The length of the longest run of whole components that both paths end with. */
static size_t common_ending(const char *left, const char *right)
{
    size_t left_start = strlen(left);
    size_t right_start = strlen(right);
    size_t ending = 0;
    for (size_t length = 1; left_start && right_start; length++) {
        if (left[--left_start] != right[--right_start])
            break;
        if (starts_component(left, left_start) && starts_component(right, right_start))
            ending = length;
    }
    return ending;
}

static size_t without_last_slash(const char *path, size_t length)
{
    return length && path[length - 1] == '/' ? length - 1 : length;
}

struct search {
    struct pl_arena *arena;
    const char *compiled;
    const char *found;
};

static struct pl_error *try_path(struct search *search, const char *start, size_t start_length,
                                 const char *rest)
{
    PL_AUTO_FREE char *path = pl_format("%.*s%s%s", (int)start_length, start,
                                        start_length && *rest && *rest != '/' ? "/" : "", rest);
    PL_TRY_ALLOC(path);
    pl_path_normalize(path);
    /* Files of no size include those of /proc, whose reading may block. */
    struct pl_file_info info = pl_path_info(path);
    if (info.kind == PL_FILE_REGULAR && info.size > 0)
        PL_TRY_ALLOC(search->found = pl_arena_string(search->arena, path));
    return NULL;
}

/* Tries the rule as it stands, then for each folder above that `from` and `to` have in common. */
static struct pl_error *substitute_prefix(struct search *search, const char *from, const char *to)
{
    size_t kept = strlen(from) - common_ending(from, to);
    size_t from_length = without_last_slash(from, strlen(from));
    size_t to_length = without_last_slash(to, strlen(to));
    for (;;) {
        const char *compiled = search->compiled;
        if (strncmp(compiled, from, from_length) == 0 &&
            (!from_length || compiled[from_length] == '/' || !compiled[from_length]))
            PL_TRY(try_path(search, to, to_length, compiled + from_length));
        if (search->found || from_length <= kept)
            return NULL;
        size_t name_length = 0;
        while (!starts_component(from, from_length - name_length))
            name_length++;
        if (!name_length)
            return NULL;
        from_length = without_last_slash(from, from_length - name_length);
        to_length = without_last_slash(to, to_length - name_length);
    }
}

/* Tries ever shorter endings of the compiled path below `folder`. */
static struct pl_error *search_folder(struct search *search, const char *folder)
{
    for (const char *rest = search->compiled; rest && !search->found; rest = strchr(rest + 1, '/'))
        PL_TRY(try_path(search, folder, strlen(folder), rest));
    return NULL;
}

struct pl_error *pl_source_locate(struct pl_request *request, uint32_t file, const char **found)
{
    struct search search = {&request->arena, pl_file_path(request->model, file), NULL};
    *found = NULL;
    if (!*search.compiled)
        return NULL;
    for (uint64_t index = 0; index < request->query.source_rule_count && !search.found; index++) {
        const struct pl_source_rule *rule = &request->query.source_rules[index];
        if (!rule->to || !*rule->to)
            continue;
        PL_TRY(rule->from && *rule->from ? substitute_prefix(&search, rule->from, rule->to)
                                         : search_folder(&search, rule->to));
    }
    if (!search.found)
        PL_TRY(try_path(&search, "", 0, search.compiled));
    *found = search.found;
    return NULL;
}

static bool is_same_file(const char *left_path, const char *right_path)
{
    struct pl_file_info left = pl_path_info(left_path);
    struct pl_file_info right = pl_path_info(right_path);
    return left.kind == PL_FILE_REGULAR && left.device == right.device && left.inode == right.inode;
}

struct pl_error *pl_source_identify(struct pl_request *request, const char *path, uint32_t *file)
{
    const struct pl_model *model = request->model;
    for (*file = 0; *file < model->files.count; ++*file) {
        if (pl_equals(pl_file_path(model, *file), path))
            return NULL;
    }
    *file = PL_NONE;
    size_t longest = 0;
    for (uint32_t candidate = 0; candidate < model->files.count; candidate++) {
        size_t ending = common_ending(pl_file_path(model, candidate), path);
        const char *found = NULL;
        if (!ending)
            continue;
        PL_TRY(pl_source_locate(request, candidate, &found));
        if (found && is_same_file(found, path)) {
            *file = candidate;
            return NULL;
        }
        /* A file that is known to be elsewhere merely shares its name with `path`. */
        if (ending >= longest && (!found || ending == strlen(path))) {
            *file = ending > longest ? candidate : PL_NONE;
            longest = ending;
        }
    }
    return NULL;
}

bool pl_source_is_kept(const struct pl_request *request, uint32_t file)
{
    return pl_reader_has_attachment(request->report->reader, PL_ATTACHMENT_SOURCE, file);
}

struct pl_error *pl_source_load(const char *path, struct pl_buffer *text)
{
    return pl_file_load(path, MAX_SOURCE_SIZE, text);
}

struct pl_error *pl_source_text(struct pl_request *request, uint32_t file, struct pl_buffer *text)
{
    if (pl_source_is_kept(request, file))
        return pl_reader_attachment(request->report->reader, PL_ATTACHMENT_SOURCE, file, text);
    const char *found;
    PL_TRY(pl_source_locate(request, file, &found));
    if (!found)
        return pl_error_advise(pl_error_create(PL_ERROR_NOT_FOUND,
                                               "%s is neither in the report nor on this machine",
                                               pl_file_path(request->model, file)),
                               "locate the file, or give its folder with --source-path");
    return pl_source_load(found, text);
}

struct pl_error *pl_source_lines(struct pl_request *request, uint32_t file, struct pl_buffer *text)
{
    PL_AUTO_BUFFER struct pl_buffer saved = {0};
    PL_TRY(pl_source_text(request, file, &saved));
    pl_typed_normalize(pl_buffer_bytes(&saved), text);
    PL_TRY_ALLOC(!text->failed);
    return NULL;
}
