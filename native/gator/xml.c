/* Builds a tree from expat's callbacks. */
#include "gator/xml.h"

#include <ctype.h>
#include <errno.h>
#include <expat.h>
#include <strings.h>

#include "base/text.h"

enum {
    DEEPEST = 32,
    MOST_ELEMENTS = 500000,
    MOST_ATTRIBUTES = 256, /* of an element; each look-up goes through them */
};

struct builder {
    XML_Parser parser;
    struct pl_arena *arena;
    struct pl_xml *root;
    struct pl_xml *open;
    struct pl_xml *last_closed;
    struct pl_buffer text;
    unsigned depth;
    unsigned count;
    const char *refusal;
};

static void refuse(struct builder *builder, const char *reason)
{
    builder->refusal = reason;
    XML_StopParser(builder->parser, XML_FALSE);
}

static const char **copy_attributes(struct pl_arena *arena, const char **attributes)
{
    size_t count = 0;
    while (attributes[count])
        count++;
    const char **copy = pl_arena_allocate(arena, count + 1, sizeof *copy);
    for (size_t i = 0; copy && i < count; i++) {
        if (!(copy[i] = pl_arena_string(arena, attributes[i])))
            return NULL;
    }
    return copy;
}

static void open_element(void *context, const char *name, const char **attributes)
{
    struct builder *builder = context;
    if (++builder->depth > DEEPEST || ++builder->count > MOST_ELEMENTS) {
        refuse(builder, builder->depth > DEEPEST ? "elements are nested too deeply"
                                                 : "there are too many elements");
        return;
    }
    if (XML_GetSpecifiedAttributeCount(builder->parser) / 2 > MOST_ATTRIBUTES) {
        refuse(builder, "an element has too many attributes");
        return;
    }
    struct pl_xml *element = pl_arena_allocate(builder->arena, 1, sizeof *element);
    if (!element || !(element->name = pl_arena_string(builder->arena, name)) ||
        !(element->attributes = copy_attributes(builder->arena, attributes))) {
        refuse(builder, "out of memory");
        return;
    }
    element->text = "";
    element->parent = builder->open;
    element->line = XML_GetCurrentLineNumber(builder->parser);
    if (!builder->open)
        builder->root = element;
    else if (builder->open->children)
        builder->last_closed->next = element;
    else
        builder->open->children = element;
    builder->open = element;
    builder->text.size = 0;
}

static void close_element(void *context, const char *name)
{
    struct builder *builder = context;
    struct pl_xml *element = builder->open;
    (void)name;
    if (builder->refusal)
        return;
    if (!element->children && builder->text.size &&
        !(element->text = pl_arena_copy(builder->arena, builder->text.data, builder->text.size)))
        refuse(builder, "out of memory");
    builder->last_closed = element;
    builder->open = element->parent;
    builder->depth--;
}

static void add_text(void *builder, const char *text, int size)
{
    pl_buffer_put(&((struct builder *)builder)->text, text, (size_t)size);
}

/* Entities and default attributes, both of which can expand without bound, are declared there. */
static void check_document_type(void *builder, const char *name, const char *system_id,
                                const char *public_id, int has_declarations)
{
    (void)name;
    (void)public_id;
    if (has_declarations || system_id)
        refuse(builder, "a DOCTYPE with declarations or an outside source is not accepted");
}

/* Editors change a file's encoding and leave its declaration as it was, so the bytes decide. */
static const char *encoding_of(const char *text, size_t size)
{
    if (size >= 2 && (!text[0] || !text[1] || (uint8_t)text[0] >= 0xfe))
        return "UTF-16";
    for (size_t length; *text; text += length) {
        uint32_t character;
        if (!(length = pl_utf8_decode(text, &character)))
            return "ISO-8859-1";
    }
    return "UTF-8";
}

struct pl_error *pl_xml_parse(struct pl_bytes bytes, const char *name, struct pl_arena *arena,
                              const struct pl_xml **root)
{
    if (bytes.size > PL_XML_MAX_SIZE)
        return pl_error_create(PL_ERROR_LIMIT, "%s is larger than %d MiB", name,
                               PL_XML_MAX_SIZE >> 20);
    PL_AUTO_BUFFER struct pl_buffer copy = {0};
    pl_buffer_put(&copy, bytes.data, bytes.size);
    const char *text = pl_buffer_text(&copy);
    PL_TRY_ALLOC(!copy.failed);
    const char *encoding = encoding_of(text, bytes.size);
    if (!pl_equals(encoding, "UTF-16")) {
        const char *start = text + strspn(text, " \t\r\n");
        text = pl_starts_with(start, "<?xml") ? start : text;
        bytes.size = strlen(text);
    }
    struct builder builder = {XML_ParserCreate(encoding), arena, .depth = 0};
    PL_TRY_ALLOC(builder.parser);
    XML_SetUserData(builder.parser, &builder);
    XML_SetElementHandler(builder.parser, open_element, close_element);
    XML_SetCharacterDataHandler(builder.parser, add_text);
    XML_SetStartDoctypeDeclHandler(builder.parser, check_document_type);
    struct pl_error *error = NULL;
    if (XML_Parse(builder.parser, text, (int)bytes.size, XML_TRUE) == XML_STATUS_OK)
        *root = builder.root;
    else if (XML_GetErrorCode(builder.parser) == XML_ERROR_NO_MEMORY)
        error = pl_error_no_memory();
    else
        error = pl_error_advise(
            pl_error_create(PL_ERROR_FORMAT, "%s, line %lu: %s", name,
                            (unsigned long)XML_GetCurrentLineNumber(builder.parser),
                            builder.refusal ? builder.refusal
                                            : XML_ErrorString(XML_GetErrorCode(builder.parser))),
            "mend the XML there, or write the file again");
    XML_ParserFree(builder.parser);
    pl_buffer_deinit(&builder.text);
    return error;
}

static const struct pl_xml *first_named(const struct pl_xml *element, const char *name)
{
    while (element && !pl_equals(element->name, name))
        element = element->next;
    return element;
}

const struct pl_xml *pl_xml_child(const struct pl_xml *parent, const char *name)
{
    return parent ? first_named(parent->children, name) : NULL;
}

const struct pl_xml *pl_xml_next(const struct pl_xml *element)
{
    return element ? first_named(element->next, element->name) : NULL;
}

const char *pl_xml_text(const struct pl_xml *element, const char *attribute)
{
    for (const char **pair = element ? element->attributes : NULL; pair && *pair; pair += 2) {
        if (pl_equals(pair[0], attribute))
            return pair[1];
    }
    return "";
}

bool pl_xml_flag(const struct pl_xml *element, const char *attribute, bool if_absent)
{
    const char *text = pl_xml_text(element, attribute);
    return *text ? strcasecmp(text, "yes") == 0 || strcasecmp(text, "true") == 0 : if_absent;
}

bool pl_xml_number(const struct pl_xml *element, const char *attribute, int base, uint64_t *value)
{
    const char *text = pl_xml_text(element, attribute);
    text += strspn(text, " ");
    char *end;
    errno = 0;
    uint64_t number = strtoull(text, &end, strncasecmp(text, "0x", 2) == 0 ? 16 : base);
    if (!isxdigit((unsigned char)*text) || errno || end == text || end[strspn(end, " ")])
        return false;
    *value = number;
    return true;
}

void pl_xml_put(struct pl_buffer *document, const char *name, const char *value)
{
    static const char special[] = "&<>\"";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;"};
    pl_buffer_print(document, " %s=\"", name);
    for (; *value; value++) {
        const char *found = strchr(special, *value);
        if (found)
            pl_buffer_print(document, "%s", entities[found - special]);
        else if (strchr("\t\r\n", *value))
            pl_buffer_print(document, "&#%d;", *value);
        else
            pl_buffer_put_u8(document, (uint8_t)*value < ' ' ? '?' : (uint8_t)*value);
    }
    pl_buffer_put_u8(document, '"');
}
