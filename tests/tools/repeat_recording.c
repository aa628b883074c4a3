/* Makes a long perf.data for the benchmarks: a real one, and then its samples over and over, each
 * round later in time. It takes only what `perf record -g` writes for a single event. */
#include <linux/perf_event.h>
#include <stdio.h>

#include "base/file.h"
#include "wire/perf_record.h"

enum {
    DATA_SECTION_OFFSET = 40,
    FEATURES_OFFSET = 72,
    FEATURE_WORDS = 4,
    SAMPLE_TIME_OFFSET = 24,
    FINISHED_ROUND = 68,
    WORD = 8,
};

static uint64_t word_at(const uint8_t *place)
{
    uint64_t word;
    memcpy(&word, place, sizeof word);
    return word;
}

static void add_to_word(uint8_t *place, uint64_t amount)
{
    uint64_t word = word_at(place) + amount;
    memcpy(place, &word, sizeof word);
}

/* Copies the samples and the ends of perf's rounds. Returns how long the samples last. */
static uint64_t copy_samples(struct pl_bytes data, struct pl_buffer *copy)
{
    uint64_t first_ns = UINT64_MAX;
    uint64_t last_ns = 0;
    struct pl_cursor cursor = pl_cursor_of(data);
    for (struct pl_perf_record record; pl_perf_record_next(&cursor, &record);) {
        bool is_sample =
            record.type == PERF_RECORD_SAMPLE && record.bytes.size >= SAMPLE_TIME_OFFSET + WORD;
        if (is_sample || record.type == FINISHED_ROUND)
            pl_buffer_put(copy, record.bytes.data, record.bytes.size);
        if (is_sample) {
            first_ns = PL_MIN(first_ns, word_at(record.bytes.data + SAMPLE_TIME_OFFSET));
            last_ns = PL_MAX(last_ns, word_at(record.bytes.data + SAMPLE_TIME_OFFSET));
        }
    }
    return last_ns - first_ns + 1;
}

static void delay(struct pl_buffer *samples, uint64_t delay_ns)
{
    struct pl_cursor cursor = pl_cursor_of(pl_buffer_bytes(samples));
    for (struct pl_perf_record record; pl_perf_record_next(&cursor, &record);) {
        if (record.type == PERF_RECORD_SAMPLE && record.bytes.size >= SAMPLE_TIME_OFFSET + WORD)
            add_to_word(samples->data + (record.bytes.data - samples->data) + SAMPLE_TIME_OFFSET,
                        delay_ns);
    }
}

static struct pl_error *repeat(const char *input, uint64_t rounds, const char *output)
{
    PL_AUTO_BUFFER struct pl_buffer file = {0};
    PL_AUTO_CLOSE int fd = -1;
    PL_TRY(pl_file_load(input, SIZE_MAX / 2, &file));
    struct pl_cursor header = pl_cursor_at(pl_buffer_bytes(&file), DATA_SECTION_OFFSET);
    uint64_t start = pl_cursor_u64(&header);
    uint64_t size = pl_cursor_u64(&header);
    pl_cursor_seek(&header, FEATURES_OFFSET);
    size_t features = 0;
    for (size_t i = 0; i < FEATURE_WORDS; i++)
        features += pl_count_bits(pl_cursor_u64(&header));
    pl_cursor_seek(&header, start);
    pl_cursor_skip(&header, size);
    if (!pl_cursor_expect(&header, features, (size_t)2 * WORD))
        return pl_error_create(PL_ERROR_FORMAT, "%s is not a whole perf.data", input);
    PL_AUTO_BUFFER struct pl_buffer samples = {0};
    uint64_t length_ns = copy_samples((struct pl_bytes){file.data + start, size}, &samples);
    PL_TRY_ALLOC(!samples.failed);
    add_to_word(file.data + DATA_SECTION_OFFSET + WORD, samples.size * (rounds - 1));
    for (size_t i = 0; i < features; i++)
        add_to_word(file.data + start + size + i * 2 * WORD, samples.size * (rounds - 1));

    PL_TRY(pl_file_create(output, true, &fd));
    PL_TRY(pl_file_write(fd, output, file.data, start + size));
    for (uint64_t round = 1; round < rounds; round++) {
        delay(&samples, length_ns);
        PL_TRY(pl_file_write(fd, output, samples.data, samples.size));
    }
    return pl_file_write(fd, output, file.data + start + size, file.size - start - size);
}

int main(int count, char **words)
{
    uint64_t rounds = count == 4 ? strtoull(words[2], NULL, 10) : 0;
    if (!rounds) {
        fputs("usage: repeat_recording INPUT ROUNDS OUTPUT\n", stderr);
        return EXIT_FAILURE;
    }
    struct pl_error *error = repeat(words[1], rounds, words[3]);
    if (!error)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", pl_error_message(error));
    pl_error_destroy(error);
    return EXIT_FAILURE;
}
