/* Opens an ELF file through libelf and lists its parts. */
#include "image/elf_file.h"

#include "base/cursor.h"
#include "base/text.h"
#include "image/decompress.h"

static struct pl_bytes file_part(const struct pl_elf *elf, uint64_t file_offset, uint64_t size)
{
    struct pl_cursor cursor = pl_cursor_at(elf->bytes, file_offset);
    return pl_cursor_bytes(&cursor, size);
}

static enum pl_arch arch_of(const GElf_Ehdr *header)
{
    if (header->e_ident[EI_DATA] != ELFDATA2LSB)
        return PL_ARCH_UNKNOWN;
    switch (header->e_machine) {
    case EM_X86_64:
        return PL_ARCH_X86_64;
    case EM_AARCH64:
        return PL_ARCH_AARCH64;
    case EM_ARM:
        return PL_ARCH_ARM;
    case EM_386:
        return PL_ARCH_X86;
    default:
        return PL_ARCH_UNKNOWN;
    }
}

static struct pl_error *list_sections(struct pl_elf *elf)
{
    size_t names = 0;
    elf_getshdrstrndx(elf->handle, &names);
    PL_TRY_ALLOC(pl_vector_push(&elf->sections, (struct pl_elf_section){.name = ""}));
    GElf_Shdr header;
    for (Elf_Scn *handle = NULL;
         (handle = elf_nextscn(elf->handle, handle)) && gelf_getshdr(handle, &header);) {
        const char *name = elf_strptr(elf->handle, names, header.sh_name);
        struct pl_elf_section section = {
            .name = name ? name : "",
            .type = header.sh_type,
            .link = header.sh_link,
            .info = header.sh_info,
            .flags = header.sh_flags,
            .elf_vaddr = header.sh_addr,
            .file_offset = header.sh_offset,
            .size = header.sh_size,
            .alignment = header.sh_addralign,
            .entry_size = header.sh_entsize,
        };
        if (section.type == SHT_SYMTAB || section.type == SHT_DYNSYM || section.type == SHT_REL ||
            section.type == SHT_RELA)
            section.table = elf_getdata(handle, NULL);
        if (section.type == SHT_NOTE && !elf->build_id.size)
            elf->build_id =
                pl_build_id_from_notes(file_part(elf, section.file_offset, section.size));
        elf->has_code |=
            (section.flags & SHF_EXECINSTR) && section.type != SHT_NOBITS && section.size;
        PL_TRY_ALLOC(pl_vector_push(&elf->sections, section));
    }
    return NULL;
}

/* Addresses come from the sizes alone, so that an object and its separate debug file agree. */
static void lay_out_object(struct pl_elf *elf)
{
    enum {
        FIRST_ADDRESS = 0x1000,
        SPACING = 64
    };
    uint64_t next = FIRST_ADDRESS;
    for (int wants_code = 1; wants_code >= 0; wants_code--) {
        for (size_t i = 0; i < elf->sections.count; i++) {
            struct pl_elf_section *section = &elf->sections.items[i];
            bool is_code = section->flags & SHF_EXECINSTR;
            if (!(section->flags & SHF_ALLOC) || is_code != wants_code)
                continue;
            section->elf_vaddr = next;
            next += (section->size + SPACING) / SPACING * SPACING;
        }
    }
}

static struct pl_error *list_segments(struct pl_elf *elf)
{
    GElf_Phdr header;
    for (int i = 0; gelf_getphdr(elf->handle, i, &header); i++) {
        struct pl_elf_segment segment = {header.p_offset, header.p_filesz, header.p_vaddr,
                                         header.p_align, header.p_flags & PF_X};
        if (segment.is_executable && elf->sections.count > 1 && !elf->has_code)
            segment.size = header.p_memsz;
        if (header.p_type == PT_LOAD)
            PL_TRY_ALLOC(pl_vector_push(&elf->segments, segment));
        else if (header.p_type == PT_ARM_EXIDX && elf->arch == PL_ARCH_ARM)
            elf->arm_index = segment;
        else if (header.p_type == PT_NOTE && !elf->build_id.size)
            elf->build_id =
                pl_build_id_from_notes(file_part(elf, segment.file_offset, segment.size));
    }
    if (elf->segments.count) {
        elf->has_code |= elf->sections.count == 1;
        return NULL;
    }
    /* Objects have no program headers, nor have the files that `perf inject --jit` makes. */
    for (size_t i = 0; i < elf->sections.count; i++) {
        const struct pl_elf_section *section = &elf->sections.items[i];
        if (section->flags & SHF_EXECINSTR)
            PL_TRY_ALLOC(pl_vector_push(&elf->segments,
                                        (struct pl_elf_segment){section->file_offset, section->size,
                                                                section->elf_vaddr, 1, true}));
    }
    return NULL;
}

static struct pl_error *parse(struct pl_elf *elf)
{
    errno = 0;
    if (pl_compression_of(elf->bytes) != PL_COMPRESSION_NONE) {
        struct pl_buffer contents = {0};
        bool unpacked = pl_library_succeeded(pl_decompress_file(elf->bytes, &contents));
        pl_buffer_deinit(&elf->own_bytes);
        pl_file_unmap(&elf->mapping);
        elf->own_bytes = contents;
        elf->bytes = pl_buffer_bytes(&contents);
        PL_TRY_ALLOC(!contents.failed);
        if (!unpacked)
            return pl_error_create(PL_ERROR_LIMIT, "%s is damaged, or unpacks to too much",
                                   elf->path);
    }
    elf_version(EV_CURRENT);
    /* libelf writes to the bytes only when asked to change the file. */
    elf->handle = elf->bytes.size ? elf_memory((char *)elf->bytes.data, elf->bytes.size) : NULL;
    GElf_Ehdr header;
    if (!pl_library_succeeded(elf->handle) || elf_kind(elf->handle) != ELF_K_ELF ||
        !gelf_getehdr(elf->handle, &header))
        return pl_error_create(PL_ERROR_FORMAT, "%s is not an ELF file", elf->path);
    elf->arch = arch_of(&header);
    elf->is_64_bit = header.e_ident[EI_CLASS] == ELFCLASS64;
    elf->is_object = header.e_type == ET_REL;
    elf->entry = header.e_entry;
    PL_TRY(list_sections(elf));
    if (elf->is_object)
        lay_out_object(elf);
    return list_segments(elf);
}

struct pl_error *pl_elf_open(const char *path, struct pl_elf **result)
{
    PL_AUTO_ELF struct pl_elf *elf = calloc(1, sizeof *elf);
    PL_TRY_ALLOC(elf && (elf->path = strdup(path)));
    PL_AUTO_CLOSE int fd = -1;
    PL_TRY(pl_file_open(path, &fd));
    elf->info = pl_file_info(fd);
    PL_TRY(pl_file_map(fd, path, &elf->mapping));
    elf->bytes = elf->mapping;
    PL_TRY(parse(elf));
    *result = PL_TAKE(elf);
    return NULL;
}

struct pl_error *pl_elf_open_bytes(const char *name, struct pl_bytes bytes, struct pl_elf **result)
{
    PL_AUTO_ELF struct pl_elf *elf = calloc(1, sizeof *elf);
    PL_TRY_ALLOC(elf && (elf->path = strdup(name)));
    pl_buffer_put(&elf->own_bytes, bytes.data, bytes.size);
    PL_TRY_ALLOC(!elf->own_bytes.failed);
    elf->bytes = pl_buffer_bytes(&elf->own_bytes);
    PL_TRY(parse(elf));
    *result = PL_TAKE(elf);
    return NULL;
}

void pl_elf_destroy(struct pl_elf *elf)
{
    if (!elf)
        return;
    for (size_t i = 0; i < elf->sections.count; i++)
        pl_elf_drop_contents(&elf->sections.items[i]);
    pl_vector_deinit(&elf->sections);
    pl_vector_deinit(&elf->segments);
    elf_end(elf->handle);
    pl_buffer_deinit(&elf->own_bytes);
    pl_file_unmap(&elf->mapping);
    free(elf->path);
    free(elf);
}

bool pl_elf_has_changed(const struct pl_elf *elf)
{
    if (!elf || !elf->mapping.size)
        return false;
    struct pl_file_info now = pl_path_info(elf->path);
    return now.device == elf->info.device && now.inode == elf->info.inode &&
           (now.size != elf->info.size || now.modified_ns != elf->info.modified_ns);
}

struct pl_elf_section *pl_elf_section(const struct pl_elf *elf, const char *name)
{
    for (size_t i = 0; elf && i < elf->sections.count; i++) {
        struct pl_elf_section *section = &elf->sections.items[i];
        bool matches =
            pl_equals(section->name, name) ||
            (pl_starts_with(section->name, ".zdebug") && pl_equals(section->name + 2, name + 1));
        if (matches && section->type != SHT_NOBITS && section->size)
            return section;
    }
    return NULL;
}

struct pl_elf_section *pl_elf_section_of_type(const struct pl_elf *elf, uint32_t type)
{
    for (size_t i = 0; elf && i < elf->sections.count; i++) {
        if (elf->sections.items[i].type == type)
            return &elf->sections.items[i];
    }
    return NULL;
}

struct pl_bytes pl_elf_bytes_at(const struct pl_elf *elf, uint64_t elf_vaddr)
{
    for (size_t i = 0; elf && elf->has_code && i < elf->segments.count; i++) {
        const struct pl_elf_segment *segment = &elf->segments.items[i];
        uint64_t distance = elf_vaddr - segment->elf_vaddr;
        if (distance < segment->size)
            return file_part(elf, segment->file_offset + distance, segment->size - distance);
    }
    return (struct pl_bytes){0};
}

bool pl_elf_symbol(const struct pl_elf *elf, const struct pl_elf_section *table, size_t index,
                   struct pl_elf_symbol *symbol)
{
    GElf_Sym entry;
    if (!table || !table->table || index > INT32_MAX || table->link >= elf->sections.count ||
        !gelf_getsym(table->table, (int)index, &entry))
        return false;
    const struct pl_elf_section *names = &elf->sections.items[table->link];
    struct pl_bytes texts = file_part(elf, names->file_offset, names->size);
    bool has_name = entry.st_name < texts.size && texts.data[texts.size - 1] == '\0';
    bool is_defined = entry.st_shndx != SHN_UNDEF &&
                      entry.st_shndx < PL_MIN(elf->sections.count, (size_t)SHN_LORESERVE);
    *symbol = (struct pl_elf_symbol){
        .name = has_name ? (const char *)texts.data + entry.st_name : "",
        .elf_vaddr = entry.st_value,
        .size = entry.st_size,
        .type = GELF_ST_TYPE(entry.st_info),
        .binding = GELF_ST_BIND(entry.st_info),
        .section = is_defined ? &elf->sections.items[entry.st_shndx] : NULL,
    };
    if (elf->is_object && is_defined)
        symbol->elf_vaddr += symbol->section->elf_vaddr;
    return true;
}

bool pl_elf_relocation(const struct pl_elf_section *table, size_t index, GElf_Rela *relocation)
{
    if (!table->table || index > INT32_MAX)
        return false;
    if (table->type == SHT_RELA)
        return gelf_getrela(table->table, (int)index, relocation);
    GElf_Rel plain;
    if (table->type != SHT_REL || !gelf_getrel(table->table, (int)index, &plain))
        return false;
    *relocation = (GElf_Rela){.r_offset = plain.r_offset, .r_info = plain.r_info};
    return true;
}
