/* The instructions of one symbol, with their text and the arrows of their jumps. */
#ifndef PL_QUERY_LISTING_H
#define PL_QUERY_LISTING_H

#include "code/decode.h"
#include "code/stored.h"
#include "query/request.h"

struct pl_listed_instruction {
    const char *mnemonic; /* empty if it is unknown */
    const char *operands;
    const char *target_name;
    uint32_t target; /* the instruction that it jumps to, or PL_NONE */
    uint32_t lane;   /* or PL_NONE */
};

struct pl_listing {
    uint32_t symbol;
    struct pl_buffer stored;
    struct pl_symbol_code code;
    struct pl_decoded_list decoded;
    struct pl_listed_instruction *instructions; /* one for each of `decoded` */
};

void pl_listing_deinit(struct pl_listing *listing);

/* Fills listings that are zeroed but for their symbols, whose code the report must have. Their
 * texts last as long as the request. */
struct pl_error *pl_listings_make(struct pl_request *request, struct pl_listing *listings,
                                  size_t count);

#endif
