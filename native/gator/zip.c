/* Finds a zip's members through its central directory, and inflates them. */
#include "gator/zip.h"

#include <zlib.h>

#include "base/cursor.h"
#include "base/file.h"

enum {
    LOCAL_SIGNATURE = 0x04034b50,
    CENTRAL_SIGNATURE = 0x02014b50,
    END_SIGNATURE = 0x06054b50,
    LOCATOR_SIGNATURE = 0x07064b50,
    LOCAL_SIZE = 30,
    LOCAL_LENGTHS_OFFSET = 26,
    END_SIZE = 22,
    END_DIRECTORY_OFFSET = 12,
    LOCATOR_SIZE = 20,
    END64_SIZE = 56,
    END64_DIRECTORY_OFFSET = 40,
    EXTRA_ZIP64 = 1,
    METHOD_STORED = 0,
    METHOD_DEFLATED = 8,

    LONGEST_TAIL = UINT16_MAX + END_SIZE + LOCATOR_SIZE,
    LONGEST_DIRECTORY = 16 << 20,
    /* Captures pack to a tenth or so, and an events.xml to a thirtieth. */
    MOST_EXPANSION = 200,
    LEAST_ALLOWANCE = 64 << 20,
    STEP = 64 << 10,
};

static struct pl_error *damaged(const struct pl_zip *zip, const char *what)
{
    return pl_error_advise(pl_error_create(PL_ERROR_FORMAT, "%s is damaged: %s", zip->path, what),
                           "copy it again, or unpack what is left of it and open the folder");
}

static struct pl_error *read_part(const struct pl_zip *zip, uint64_t offset, size_t size,
                                  struct pl_buffer *part)
{
    uint64_t file_size = pl_file_info(zip->fd).size;
    if (offset > file_size || size > file_size - offset)
        return damaged(zip, "it is cut short");
    part->size = 0;
    if (!size)
        return NULL;
    uint8_t *place = pl_buffer_extend(part, size);
    PL_TRY_ALLOC(place);
    return pl_file_read_at(zip->fd, zip->path, offset, place, size);
}

static uint64_t number_at(const struct pl_buffer *part, size_t offset, size_t size)
{
    struct pl_cursor cursor = pl_cursor_at(pl_buffer_bytes(part), offset);
    return pl_cursor_uint(&cursor, size);
}

bool pl_is_zip(int fd)
{
    uint32_t signature = 0;
    return pl_succeeded(pl_file_read_at(fd, "", 0, &signature, sizeof signature)) &&
           signature == LOCAL_SIGNATURE;
}

static struct pl_error *read_directory(const struct pl_zip *zip, struct pl_buffer *part)
{
    uint64_t file_size = pl_file_info(zip->fd).size;
    size_t end = (size_t)PL_MIN(file_size, (uint64_t)LONGEST_TAIL);
    PL_TRY(read_part(zip, file_size - end, end, part));
    while (end >= END_SIZE && number_at(part, end - END_SIZE, 4) != END_SIGNATURE)
        end--;
    if (end < END_SIZE)
        return damaged(zip, "its list of files is missing");
    size_t record = end - END_SIZE;
    uint64_t size = number_at(part, record + END_DIRECTORY_OFFSET, 4);
    uint64_t offset = number_at(part, record + END_DIRECTORY_OFFSET + 4, 4);
    if (record >= LOCATOR_SIZE && number_at(part, record - LOCATOR_SIZE, 4) == LOCATOR_SIGNATURE) {
        PL_TRY(read_part(zip, number_at(part, record - LOCATOR_SIZE + 8, 8), END64_SIZE, part));
        size = number_at(part, END64_DIRECTORY_OFFSET, 8);
        offset = number_at(part, END64_DIRECTORY_OFFSET + 8, 8);
    }
    return size > LONGEST_DIRECTORY ? damaged(zip, "its list of files is too long")
                                    : read_part(zip, offset, (size_t)size, part);
}

static void widen(struct pl_cursor extras, struct pl_zip_member *member)
{
    while (pl_cursor_left(&extras)) {
        uint16_t kind = pl_cursor_u16(&extras);
        struct pl_cursor extra = pl_cursor_sub(&extras, pl_cursor_u16(&extras));
        uint64_t *fields[] = {&member->size, &member->packed_size, &member->header_offset};
        for (size_t i = 0; kind == EXTRA_ZIP64 && i < PL_COUNT_OF(fields); i++) {
            if (*fields[i] == UINT32_MAX)
                *fields[i] = pl_cursor_u64(&extra);
        }
    }
}

static struct pl_error *add_member(struct pl_zip *zip, struct pl_cursor *entry)
{
    struct pl_zip_member member;
    bool is_entry = pl_cursor_u32(entry) == CENTRAL_SIGNATURE;
    pl_cursor_skip(entry, 4); /* versions */
    member.is_encrypted = pl_cursor_u16(entry) & 1;
    member.method = pl_cursor_u16(entry);
    pl_cursor_skip(entry, 4); /* date */
    member.checksum = pl_cursor_u32(entry);
    member.packed_size = pl_cursor_u32(entry);
    member.size = pl_cursor_u32(entry);
    uint16_t name_size = pl_cursor_u16(entry);
    uint16_t extras_size = pl_cursor_u16(entry);
    uint16_t comment_size = pl_cursor_u16(entry);
    pl_cursor_skip(entry, 8); /* disk, attributes */
    member.header_offset = pl_cursor_u32(entry);
    struct pl_bytes name = pl_cursor_bytes(entry, name_size);
    widen(pl_cursor_sub(entry, extras_size), &member);
    pl_cursor_skip(entry, comment_size);
    if (!is_entry || entry->failed)
        return damaged(zip, "its list of files makes no sense");
    char *copy = pl_arena_copy(&zip->arena, name.data, name.size);
    PL_TRY_ALLOC(copy);
    for (char *slash = copy; (slash = strchr(slash, '\\'));)
        *slash = '/';
    member.name = copy;
    PL_TRY_ALLOC(pl_vector_push(&zip->members, member));
    return NULL;
}

struct pl_error *pl_zip_init(struct pl_zip *zip, const char *path, int fd)
{
    *zip = (struct pl_zip){path, fd, .allowance = pl_file_info(fd).size * MOST_EXPANSION};
    zip->allowance = PL_MAX(zip->allowance, (uint64_t)LEAST_ALLOWANCE);
    PL_AUTO_BUFFER struct pl_buffer directory = {0};
    PL_TRY(read_directory(zip, &directory));
    for (struct pl_cursor entry = pl_cursor_of(pl_buffer_bytes(&directory));
         pl_cursor_left(&entry);)
        PL_TRY(add_member(zip, &entry));
    /* Bytes that unpack to nothing cost no allowance, so no two files may share them. */
    uint64_t unclaimed = pl_file_info(fd).size;
    for (size_t i = 0; i < zip->members.count; i++) {
        if (zip->members.items[i].packed_size > unclaimed)
            return damaged(zip, "its files overlap");
        unclaimed -= zip->members.items[i].packed_size;
    }
    return NULL;
}

void pl_zip_deinit(struct pl_zip *zip)
{
    pl_vector_deinit(&zip->members);
    pl_arena_deinit(&zip->arena);
}

struct reading {
    z_stream stream;
    struct pl_buffer packed;
    uint64_t offset;
    uint64_t packed_left;
};

static void reading_deinit(struct reading *reading)
{
    inflateEnd(&reading->stream);
    pl_buffer_deinit(&reading->packed);
}

static struct pl_error *begin(struct pl_zip *zip, const struct pl_zip_member *member, uint64_t size,
                              struct reading *reading)
{
    const char *const remedy = "unpack it yourself if you trust it, and open the folder";
    if (member->is_encrypted ||
        (member->method != METHOD_STORED && member->method != METHOD_DEFLATED))
        return pl_error_advise(pl_error_create(PL_ERROR_UNSUPPORTED,
                                               "%s is encrypted, or not packed with deflate",
                                               zip->path),
                               "%s", remedy);
    if (size > zip->allowance)
        return pl_error_advise(pl_error_create(PL_ERROR_LIMIT,
                                               "%s would unpack to more than %d times its size",
                                               zip->path, MOST_EXPANSION),
                               "%s", remedy);
    zip->allowance -= size;
    struct pl_buffer *header = &reading->packed;
    PL_TRY(read_part(zip, member->header_offset, LOCAL_SIZE, header));
    reading->offset = member->header_offset + LOCAL_SIZE +
                      number_at(header, LOCAL_LENGTHS_OFFSET, 2) +
                      number_at(header, LOCAL_LENGTHS_OFFSET + 2, 2);
    reading->packed_left = member->packed_size;
    PL_TRY_ALLOC(inflateInit2(&reading->stream, -MAX_WBITS) == Z_OK);
    return NULL;
}

/* Fills the stream's output. */
static struct pl_error *produce(const struct pl_zip *zip, const struct pl_zip_member *member,
                                struct reading *reading)
{
    z_stream *stream = &reading->stream;
    while (stream->avail_out) {
        if (!stream->avail_in && reading->packed_left) {
            stream->avail_in = (uInt)PL_MIN(reading->packed_left, (uint64_t)STEP);
            PL_TRY(read_part(zip, reading->offset, stream->avail_in, &reading->packed));
            stream->next_in = reading->packed.data;
            reading->offset += stream->avail_in;
            reading->packed_left -= stream->avail_in;
        }
        if (member->method == METHOD_DEFLATED) {
            if (inflate(stream, Z_NO_FLUSH) != Z_OK)
                break;
            continue;
        }
        uInt size = PL_MIN(stream->avail_in, stream->avail_out);
        if (!size)
            break;
        memcpy(stream->next_out, stream->next_in, size);
        stream->next_in += size;
        stream->next_out += size;
        stream->avail_in -= size;
        stream->avail_out -= size;
    }
    return stream->avail_out ? damaged(zip, "a file in it cannot be unpacked") : NULL;
}

/* Leaves the bytes in `contents`, or passes them on to `fd` if that is not negative. */
static struct pl_error *unpack(struct pl_zip *zip, const struct pl_zip_member *member,
                               uint64_t size, struct pl_buffer *contents, int fd)
{
    PL_CLEANUP(reading_deinit) struct reading reading = {0};
    PL_TRY(begin(zip, member, size, &reading));
    uLong checksum = 0;
    for (uint64_t left = size; left;) {
        uInt step = (uInt)PL_MIN(left, (uint64_t)STEP);
        uint8_t *place = pl_buffer_extend(contents, step);
        PL_TRY_ALLOC(place);
        reading.stream.next_out = place;
        reading.stream.avail_out = step;
        PL_TRY(produce(zip, member, &reading));
        checksum = crc32(checksum, place, step);
        left -= step;
        if (fd >= 0) {
            PL_TRY(pl_file_write(fd, "a temporary file", place, step));
            contents->size = 0;
        }
    }
    return size == member->size && checksum != member->checksum
               ? damaged(zip, "a file in it fails its checksum")
               : NULL;
}

struct pl_error *pl_zip_load(struct pl_zip *zip, const struct pl_zip_member *member, size_t limit,
                             struct pl_buffer *contents)
{
    return unpack(zip, member, PL_MIN(member->size, (uint64_t)limit), contents, -1);
}

struct pl_error *pl_zip_extract(struct pl_zip *zip, const struct pl_zip_member *member, int fd)
{
    PL_AUTO_BUFFER struct pl_buffer step = {0};
    return unpack(zip, member, member->size, &step, fd);
}
