/* Untrusted XML, read into a tree with limits on size and depth and without entities; and the
 * escaping for what Pathline writes. The functions that look at an element accept null. */
#ifndef PL_GATOR_XML_H
#define PL_GATOR_XML_H

#include "base/buffer.h"
#include "base/error.h"
#include "base/memory.h"

#define PL_XML_DECLARATION "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"

enum {
    PL_XML_MAX_SIZE = 32 << 20
};

struct pl_xml {
    const char *name;
    const char **attributes; /* name, value, ..., null */
    const char *text;        /* of an element without children; otherwise "" */
    struct pl_xml *parent;
    struct pl_xml *children;
    struct pl_xml *next;
    unsigned long line;
};

/* `name` is for messages. The tree lives in `arena`. */
struct pl_error *pl_xml_parse(struct pl_bytes bytes, const char *name, struct pl_arena *arena,
                              const struct pl_xml **root);

/* The first child, or the next sibling, with that name. */
const struct pl_xml *pl_xml_child(const struct pl_xml *parent, const char *name);
const struct pl_xml *pl_xml_next(const struct pl_xml *element);

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot stand in brackets */
#define PL_XML_EACH(child, parent, name)                                                           \
    for (const struct pl_xml *child = pl_xml_child(parent, name); child; child = pl_xml_next(child))
/* NOLINTEND(bugprone-macro-parentheses) */

/* "" when the attribute is absent. */
const char *pl_xml_text(const struct pl_xml *element, const char *attribute);
/* "yes" and "true" are true, in any case. */
bool pl_xml_flag(const struct pl_xml *element, const char *attribute, bool if_absent);
/* `base` is 10 or 16; "0x" always means 16. False, and no change, unless it is such a number. */
bool pl_xml_number(const struct pl_xml *element, const char *attribute, int base, uint64_t *value);

/* Appends ` name="value"`. */
void pl_xml_put(struct pl_buffer *document, const char *name, const char *value);

#endif
