/* Filters the records of a chunk. docs/capture-format.md specifies this. */
#include "wire/filter.h"

#include <linux/perf_event.h>

#include "wire/payload.h"
#include "wire/perf_record.h"

enum {
    WORD = 8,
    SAMPLE_ADDRESS_WORD = 2,
    SAMPLE_TIME_WORD = 4,
    TRAILER_TIME_FROM_END = 3,
    LEAST_WORDS = 5,
    SEARCHED_WORDS = 128, /* what lies beyond is a stack copy, with little to gain */
    SAME_ADDRESS = 0x504c,
};

static uint64_t load(const uint8_t *record, size_t index)
{
    uint64_t value;
    memcpy(&value, record + index * WORD, sizeof value);
    return value;
}

static void store(uint8_t *record, size_t index, uint64_t value)
{
    memcpy(record + index * WORD, &value, sizeof value);
}

/* An exchange, and so its own inverse. */
static void exchange_address(uint8_t *record, size_t words)
{
    uint64_t address = load(record, SAMPLE_ADDRESS_WORD);
    for (size_t i = SAMPLE_TIME_WORD + 1; i < PL_MIN(words, (size_t)SEARCHED_WORDS); i++) {
        uint64_t value = load(record, i);
        if (value == address || value == SAME_ADDRESS)
            store(record, i, value ^ address ^ SAME_ADDRESS);
    }
}

static void filter(uint8_t *payload, size_t size, bool undoes)
{
    struct pl_cursor cursor = pl_cursor_at((struct pl_bytes){payload, size}, WORD);
    uint64_t last_ns = 0;
    for (struct pl_perf_record record; pl_perf_record_next(&cursor, &record);) {
        uint8_t *bytes = payload + (record.bytes.data - payload);
        size_t words = record.bytes.size / WORD;
        if (words < LEAST_WORDS)
            continue;
        size_t time_word = words - TRAILER_TIME_FROM_END;
        if (record.type == PL_RECORD_READING) {
            time_word = offsetof(struct pl_reading_record, time_ns) / WORD;
        } else if (record.type == PERF_RECORD_SAMPLE) {
            time_word = SAMPLE_TIME_WORD;
            exchange_address(bytes, words);
        }
        uint64_t value = load(bytes, time_word);
        store(bytes, time_word, undoes ? value + last_ns : value - last_ns);
        last_ns = undoes ? value + last_ns : value;
    }
}

void pl_filter_apply(uint8_t *payload, size_t size)
{
    filter(payload, size, false);
}

void pl_filter_undo(uint8_t *payload, size_t size)
{
    filter(payload, size, true);
}
