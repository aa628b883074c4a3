/* The packets of the Statistical Profiling Extension. */
#include "source/spe/packets.h"

#include <string.h>

#include "base/bits.h"
#include "wire/spe_packet.h"

enum header {
    HEADER_PADDING = 0x00,
    HEADER_FIRST_PREFIX = 0x20, /* up to those with a payload: the real header follows */
    HEADER_EVENTS = 0x42,       /* in four sizes */
    HEADER_DATA_SOURCE = 0x43,  /* likewise */
    HEADER_OTHER_OPERATION = 0x48,
    HEADER_MEMORY_OPERATION = 0x49,
    HEADER_BRANCH_OPERATION = 0x4a,
    HEADER_CONTEXT_EL1 = 0x64,
    HEADER_CONTEXT_EL2 = 0x65,
    HEADER_COUNTER = 0x98, /* plus an index */
    HEADER_ADDRESS = 0xb0, /* likewise */
};

enum {
    SIZE_STEP = 0x10,
    INDEX_MASK = 7,
    DATA_ADDRESS_INDEX = 2,
    ADDRESS_BITS = 56,
    EXCEPTION_LEVEL_SHIFT = 61,
    MONITOR_LEVEL = 3,
    ALIGNMENT_MASK = 15,
    PREFETCH_DISTANCE = 8192, /* to what is decoded at the stream's next turn */
};

static uint16_t memory_traits(uint64_t subclass)
{
    bool is_atomic = (subclass & 0xe2) == 0x02 && (subclass & 0x0c);
    bool is_vector = (subclass & 0xfe) == 0x04 || (subclass & 0x0a) == 0x08;
    return (subclass & 1 ? PL_TRACED_STORE : PL_TRACED_LOAD) | (is_atomic ? PL_TRAIT_ATOMIC : 0) |
           (is_vector ? PL_TRAIT_VECTOR : 0);
}

static uint8_t mode_of(uint64_t address)
{
    unsigned level = address >> EXCEPTION_LEVEL_SHIFT & 3;
    /* With the virtualisation host extensions, the kernel runs at level 2. */
    return level == MONITOR_LEVEL ? PL_MODE_OTHER : level ? PL_MODE_KERNEL : PL_MODE_USER;
}

static inline bool is_prefix(unsigned header)
{
    return header >= HEADER_FIRST_PREFIX && header < PL_SPE_HEADER_FIRST_WITH_PAYLOAD;
}

static inline uint64_t word_at(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline size_t set_events(struct pl_traced_operation *operation, uint32_t events, size_t size)
{
    operation->events = events;
    operation->traits |= events & pl_bit(PL_MET_RETIRED) ? 0 : PL_TRAIT_SPECULATIVE;
    return size;
}

static inline size_t set_data_source(struct pl_spe_record *record, uint64_t code, size_t size)
{
    record->data_source = (uint8_t)(PL_MIN(code, PL_SPE_ORIGIN_CODES) + 1);
    return size;
}

/* For a packet that does not end its record. `word` starts with its payload, whose size is
 * returned. Stating each size, rather than working it out, lets the core run ahead to the next
 * packet before it has loaded this one's header. */
__attribute__((always_inline)) static inline size_t apply(struct pl_spe_decoder *decoder,
                                                          struct pl_traced_operation *operation,
                                                          unsigned header, uint64_t word)
{
    struct pl_spe_record *record = &decoder->record;
    record->has_packets = true;
    switch (header) {
    case HEADER_ADDRESS:
        operation->runtime_addr = pl_sign_extend(word, ADDRESS_BITS);
        operation->mode = mode_of(word);
        record->has_address = true;
        return sizeof(uint64_t);
    case HEADER_ADDRESS + DATA_ADDRESS_INDEX:
        operation->data_addr = pl_sign_extend(word, ADDRESS_BITS);
        return sizeof(uint64_t);
    case HEADER_COUNTER + PL_LATENCY_TOTAL:
    case HEADER_COUNTER + PL_LATENCY_ISSUE:
    case HEADER_COUNTER + PL_LATENCY_TRANSLATION:
        operation->latencies[header & INDEX_MASK] = (uint16_t)word + 1U;
        return sizeof(uint16_t);
    case HEADER_EVENTS:
        return set_events(operation, (uint8_t)word, sizeof(uint8_t));
    case HEADER_EVENTS + SIZE_STEP:
        return set_events(operation, (uint16_t)word, sizeof(uint16_t));
    case HEADER_EVENTS + 2 * SIZE_STEP:
    case HEADER_EVENTS + 3 * SIZE_STEP:
        return set_events(operation, (uint32_t)word, pl_spe_payload_size(header));
    case HEADER_DATA_SOURCE:
        return set_data_source(record, (uint8_t)word, sizeof(uint8_t));
    case HEADER_DATA_SOURCE + SIZE_STEP:
    case HEADER_DATA_SOURCE + 2 * SIZE_STEP:
    case HEADER_DATA_SOURCE + 3 * SIZE_STEP:
        return set_data_source(record, (uint16_t)word, pl_spe_payload_size(header));
    case HEADER_OTHER_OPERATION:
        operation->traits |= (word & 0x89) == 0x08 ? PL_TRAIT_VECTOR : 0;
        return sizeof(uint8_t);
    case HEADER_MEMORY_OPERATION:
        operation->traits |= memory_traits(word);
        return sizeof(uint8_t);
    case HEADER_BRANCH_OPERATION:
        operation->traits |= PL_TRACED_BRANCH;
        return sizeof(uint8_t);
    case HEADER_CONTEXT_EL1:
    case HEADER_CONTEXT_EL2:
        operation->tid = (uint32_t)word + 1; /* until the record ends, so that 0 is none */
        return sizeof(uint32_t);
    default:
        /* Branch targets, physical addresses and a core's own counters are known, but not used. */
        decoder->unknown_packets += (header & ~(unsigned)INDEX_MASK) != HEADER_ADDRESS &&
                                    (header & ~(unsigned)INDEX_MASK) != HEADER_COUNTER;
        return pl_spe_payload_size(header);
    }
}

/* Returns whether the record made an operation. */
static inline bool end_record(struct pl_spe_decoder *decoder, struct pl_traced_operation *operation)
{
    struct pl_spe_record *record = &decoder->record;
    bool is_sound = record->has_address;
    decoder->broken_records += !is_sound && record->has_packets;
    operation->tid--;
    if (record->data_source && (operation->traits & PL_TRAIT_KIND_MASK) == PL_TRACED_LOAD) {
        unsigned code = record->data_source - 1U;
        unsigned origin =
            decoder->origins && code < PL_SPE_ORIGIN_CODES ? decoder->origins->by_code[code] : 0;
        operation->traits |= (uint16_t)(origin << PL_TRAIT_ORIGIN_SHIFT);
        decoder->unnamed_origins += !origin;
    }
    *record = (struct pl_spe_record){0};
    return is_sound;
}

/* A prefix gives an address or a counter two more bits of index. None with those set is used. */
static size_t take_prefixed(struct pl_spe_decoder *decoder, struct pl_traced_operation *operation,
                            const uint8_t *packet, uint64_t offset)
{
    unsigned family = packet[1] & ~(unsigned)INDEX_MASK;
    size_t size = pl_spe_payload_size(packet[1]);
    if (packet[1] == HEADER_PADDING) {
        uint64_t alignment = UINT64_C(2) << (packet[0] & ALIGNMENT_MASK);
        decoder->skip_until = (offset + 1 + alignment) & ~(alignment - 1);
    } else if (packet[0] > HEADER_FIRST_PREFIX + 3 ||
               (family != HEADER_ADDRESS && family != HEADER_COUNTER)) {
        decoder->unknown_packets++;
    } else if (packet[0] == HEADER_FIRST_PREFIX) {
        apply(decoder, operation, packet[1], word_at(packet + 2));
    }
    return 2 + size;
}

/* Decodes the packets that start before `limit`, and moves `*position` past them. The longest
 * packet can be read at each such place. */
static size_t decode_run(struct pl_spe_decoder *decoder, const uint8_t *bytes, size_t limit,
                         size_t *position, struct pl_traced_operation *operations, size_t room)
{
    struct pl_traced_operation *operation = operations;
    *operation = decoder->unfinished;
    size_t next = 0;
    while (next < limit) {
        unsigned header = bytes[next];
        if (header == PL_SPE_HEADER_TIMESTAMP) {
            operation->time_ns = word_at(bytes + next + 1);
            next += 1 + sizeof(uint64_t);
        } else if (header > PL_SPE_HEADER_END && PL_LIKELY(!is_prefix(header))) {
            next += 1 + apply(decoder, operation, header, word_at(bytes + next + 1));
            continue;
        } else if (header == HEADER_PADDING) {
            uint64_t word = word_at(bytes + next);
            next += word ? pl_lowest_bit(word) / 8 : sizeof word;
            next = PL_MIN(next, limit);
            continue;
        } else if (header == PL_SPE_HEADER_END) {
            next++;
        } else {
            next += take_prefixed(decoder, operation, bytes + next, decoder->offset + next);
            if (decoder->skip_until > decoder->offset + next)
                break;
            continue;
        }
        operation += end_record(decoder, operation);
        if (operation == operations + room)
            break;
        *operation = (struct pl_traced_operation){0};
        PL_PREFETCH(bytes + PL_MIN(next + PREFETCH_DISTANCE, limit));
    }
    decoder->unfinished =
        operation < operations + room ? *operation : (struct pl_traced_operation){0};
    *position = next;
    return (size_t)(operation - operations);
}

static void consume(struct pl_spe_decoder *decoder, struct pl_bytes *bytes, size_t size)
{
    bytes->data += size;
    bytes->size -= size;
    decoder->offset += size;
}

/* Near the end of the bytes, a packet is gathered a byte at a time and decoded when it is whole. */
static size_t carry_byte(struct pl_spe_decoder *decoder, struct pl_bytes *bytes,
                         struct pl_traced_operation *operation)
{
    uint8_t *packet = decoder->carried;
    packet[decoder->carried_size++] = bytes->data[0];
    consume(decoder, bytes, 1);
    size_t header_size = is_prefix(packet[0]) ? 2 : 1;
    size_t size = decoder->carried_size;
    if (size < header_size || size < header_size + pl_spe_payload_size(packet[header_size - 1]))
        return 0;
    decoder->offset -= size;
    size_t taken;
    size_t count = decode_run(decoder, packet, 1, &taken, operation, 1);
    decoder->offset += size;
    decoder->carried_size = 0;
    return count;
}

size_t pl_spe_decode(struct pl_spe_decoder *decoder, struct pl_bytes *bytes,
                     struct pl_traced_operation *operations, size_t room)
{
    size_t count = 0;
    while (bytes->size && count < room) {
        if (decoder->skip_until > decoder->offset) {
            consume(decoder, bytes, PL_MIN(decoder->skip_until - decoder->offset, bytes->size));
        } else if (decoder->carried_size || bytes->size < PL_SPE_LONGEST_PACKET) {
            count += carry_byte(decoder, bytes, operations + count);
        } else {
            size_t taken;
            count += decode_run(decoder, bytes->data, bytes->size - PL_SPE_LONGEST_PACKET + 1,
                                &taken, operations + count, room - count);
            consume(decoder, bytes, taken);
        }
    }
    return count;
}

void pl_spe_decoder_restart(struct pl_spe_decoder *decoder, uint64_t offset)
{
    decoder->broken_records += decoder->record.has_packets || decoder->carried_size;
    decoder->record = (struct pl_spe_record){0};
    decoder->unfinished = (struct pl_traced_operation){0};
    decoder->carried_size = 0;
    decoder->skip_until = 0;
    decoder->offset = offset;
}
