/* Places the kernel and its modules, allowing for KASLR and for the module loader's layout. */
#include "image/kernel.h"

#include "base/host.h"
#include "base/text.h"
#include "image/candidate.h"
#include "image/host_kallsyms.h"
#include "image/images.h"

/* Each architecture keeps its kernel in a part of the address space that the others do not. */
static bool is_of_arch(const struct pl_kallsyms *kallsyms, enum pl_arch arch)
{
    const uint64_t x86_64_text = UINT64_C(0xffffffff80000000);
    uint64_t text = pl_kallsyms_address(kallsyms, "", "_stext");
    if (!text || !arch)
        return true;
    if (text <= UINT32_MAX)
        return arch == pl_arch_32_bit(arch);
    return (pl_arch_32_bit(arch) == PL_ARCH_X86) == (text >= x86_64_text);
}

static struct pl_error *read_kallsyms(const char *path, struct pl_kallsyms *kallsyms,
                                      bool *is_there)
{
    PL_AUTO_BUFFER struct pl_buffer text = {0};
    *is_there = pl_succeeded(pl_file_load(path, PL_LARGEST_KALLSYMS, &text));
    return pl_kallsyms_parse(kallsyms, pl_buffer_bytes(&text));
}

static struct pl_error *read_host_kallsyms(void *context, size_t unused)
{
    (void)unused;
    struct pl_images *images = context;
    return pl_host_kallsyms_read(images->places.uses_cache, &images->host_kallsyms);
}

static bool may_be_running(const struct pl_image *kernel)
{
    struct pl_build_id running = pl_host_kernel_build_id();
    return kernel->build_id.size ? pl_build_id_matches(&kernel->build_id, &running)
                                 : kernel->owner->recording->may_be_local;
}

struct pl_error *pl_kernel_read_ahead(struct pl_image *kernel)
{
    struct pl_images *images = kernel->owner;
    if (images->has_loaded_kallsyms || images->places.kallsyms || kernel->debug ||
        images->recording->kallsyms.size || !may_be_running(kernel))
        return NULL;
    PL_TRY(pl_pool_create(PL_MIN(pl_thread_budget(), 2U), &images->kallsyms_pool));
    pl_pool_add(images->kallsyms_pool, &images->host_kallsyms_job, read_host_kallsyms, images, 1);
    return NULL;
}

static struct pl_error *try_kallsyms(struct pl_image *kernel, const char *path)
{
    struct pl_images *images = kernel->owner;
    if (images->kallsyms.symbols.count)
        return NULL;
    bool is_there = true;
    if (images->kallsyms_pool)
        PL_TRY(pl_pool_wait(images->kallsyms_pool, &images->host_kallsyms_job));
    else if (pl_equals(path, PL_HOST_KALLSYMS))
        PL_TRY(read_host_kallsyms(images, 0));
    if (images->host_kallsyms.symbols.count && pl_equals(path, PL_HOST_KALLSYMS)) {
        pl_kallsyms_deinit(&images->kallsyms);
        images->kallsyms = images->host_kallsyms;
        images->host_kallsyms = (struct pl_kallsyms){0};
    } else {
        PL_TRY(read_kallsyms(path, &images->kallsyms, &is_there));
    }
    const char *verdict = images->kallsyms.symbols.count ? "used" : "has no addresses";
    if (!is_of_arch(&images->kallsyms, images->recording->arch)) {
        pl_kallsyms_deinit(&images->kallsyms);
        verdict = "is of another architecture";
    }
    pl_candidate_note(kernel, path, is_there ? verdict : "not there");
    images->kallsyms_refusal = path == images->places.kallsyms && !images->kallsyms.symbols.count
                                   ? verdict
                                   : images->kallsyms_refusal;
    return NULL;
}

static uint64_t anchor_in_kallsyms(const struct pl_images *images)
{
    return images->kernel_anchor ? pl_kallsyms_address(&images->kallsyms, "", images->kernel_anchor)
                                 : 0;
}

/* This machine's symbols are used only if its kernel is the very one that was recorded. */
static struct pl_error *try_host_kallsyms(struct pl_image *kernel)
{
    struct pl_images *images = kernel->owner;
    struct pl_build_id running = pl_host_kernel_build_id();
    bool is_same_build = pl_build_id_matches(&kernel->build_id, &running);
    if (images->kallsyms.symbols.count)
        return NULL;
    if (!may_be_running(kernel)) {
        pl_candidate_note(kernel, PL_HOST_KALLSYMS, "of another kernel");
        return NULL;
    }
    PL_TRY(try_kallsyms(kernel, PL_HOST_KALLSYMS));
    if (images->kallsyms.symbols.count &&
        (!images->kernel_anchor_addr ||
         (!is_same_build && anchor_in_kallsyms(images) != images->kernel_anchor_addr))) {
        pl_kallsyms_deinit(&images->kallsyms);
        pl_candidate_note(kernel, PL_HOST_KALLSYMS,
                          "given up, because nothing shows it to be of the recorded boot");
    }
    return NULL;
}

static struct pl_error *load_kallsyms(struct pl_images *images)
{
    if (images->has_loaded_kallsyms)
        return NULL;
    images->has_loaded_kallsyms = true;
    struct pl_image *kernel;
    PL_TRY(pl_images_special(images, PL_IMAGE_KERNEL, &kernel));
    pl_image_identify(kernel);
    if (images->places.kallsyms)
        PL_TRY(try_kallsyms(kernel, images->places.kallsyms));
    if (!images->kallsyms.symbols.count && images->recording->kallsyms.size) {
        PL_TRY(pl_kallsyms_parse(&images->kallsyms, images->recording->kallsyms));
        pl_candidate_note(kernel, "the recording's kallsyms",
                          images->kallsyms.symbols.count ? "used" : "has no addresses");
    }
    PL_TRY(try_host_kallsyms(kernel));

    uint64_t listed = anchor_in_kallsyms(images);
    if (!listed || !images->kernel_anchor_addr || listed == images->kernel_anchor_addr)
        return NULL;
    pl_kallsyms_move(&images->kallsyms, images->kernel_anchor_addr - listed);
    struct pl_build_id running = pl_host_kernel_build_id();
    kernel->is_unverified |=
        images->places.kallsyms || !pl_build_id_matches(&kernel->build_id, &running);
    pl_candidate_note(kernel, "kallsyms",
                      "of another boot: moved to the recorded address, without its modules");
    return NULL;
}

static uint64_t symbol_in_file(const struct pl_elf *elf, const char *name)
{
    const struct pl_elf_section *table = pl_elf_section_of_type(elf, SHT_SYMTAB);
    struct pl_elf_symbol symbol;
    for (size_t i = 1; pl_elf_symbol(elf, table, i, &symbol); i++) {
        if (pl_equals(symbol.name, name))
            return symbol.elf_vaddr;
    }
    return 0;
}

static struct pl_error *place_kernel(struct pl_image *image)
{
    struct pl_images *images = image->owner;
    const char *anchor = images->kernel_anchor ? images->kernel_anchor : "_stext";
    uint64_t runtime_addr = images->kernel_anchor_addr;
    if (!runtime_addr) {
        PL_TRY(load_kallsyms(images));
        runtime_addr = pl_kallsyms_address(&images->kallsyms, "", anchor);
    }
    uint64_t elf_vaddr = symbol_in_file(image->debug, anchor);
    if (!runtime_addr && images->recording->has_unmoved_kernel)
        runtime_addr = elf_vaddr;
    if (runtime_addr && elf_vaddr)
        PL_TRY_ALLOC(pl_vector_push(
            &image->placements, (struct pl_placement){runtime_addr - elf_vaddr, UINT64_MAX, 0}));
    return NULL;
}

static uint64_t recorded_section(const struct pl_recording *recording, const char *module,
                                 const char *name)
{
    for (size_t i = 0; i < recording->module_sections.count; i++) {
        const struct pl_module_section *section = &recording->module_sections.items[i];
        if (pl_equals(section->module, module) && pl_equals(section->name, name))
            return section->runtime_addr;
    }
    return 0;
}

static uint64_t section_by_kallsyms(const struct pl_image *image, const char *module,
                                    const struct pl_elf_section *section)
{
    const struct pl_elf_section *table = pl_elf_section_of_type(image->debug, SHT_SYMTAB);
    struct pl_elf_symbol symbol;
    for (size_t i = 1; pl_elf_symbol(image->debug, table, i, &symbol); i++) {
        if (symbol.section != section || symbol.type != STT_FUNC)
            continue;
        uint64_t runtime_addr = pl_kallsyms_address(&image->owner->kallsyms, module, symbol.name);
        /* Clearing bit 0 removes a Thumb mark, if either has one. */
        if (runtime_addr)
            return (runtime_addr - (symbol.elf_vaddr - section->elf_vaddr) + 1) & ~UINT64_C(1);
    }
    return 0;
}

/* Each text section has an address of its own. It is known from the recording, or from one of its
 * functions in kallsyms, or else from the loader's habit of packing them in order. */
static struct pl_error *place_module(struct pl_image *image)
{
    PL_AUTO_FREE char *module = pl_module_name(image->name);
    PL_TRY_ALLOC(module);
    uint64_t next = 0;
    for (size_t i = 0; i < image->debug->sections.count; i++) {
        const struct pl_elf_section *section = &image->debug->sections.items[i];
        if (!(section->flags & SHF_EXECINSTR) || pl_starts_with(section->name, ".init") ||
            !section->size)
            continue;
        uint64_t runtime_addr = recorded_section(image->owner->recording, module, section->name);
        if (!runtime_addr) {
            PL_TRY(load_kallsyms(image->owner));
            runtime_addr = section_by_kallsyms(image, module, section);
        }
        uint64_t alignment = PL_MAX(section->alignment, 1);
        uint64_t offset = runtime_addr ? runtime_addr - image->runtime_addr
                                       : (next + alignment - 1) / alignment * alignment;
        next = offset + section->size;
        PL_TRY_ALLOC(pl_vector_push(
            &image->placements, (struct pl_placement){offset, section->size, section->elf_vaddr}));
    }
    return NULL;
}

struct pl_error *pl_kernel_place(struct pl_image *image)
{
    PL_TRY(image->kind == PL_IMAGE_KERNEL ? place_kernel(image) : place_module(image));
    if (!image->placements.count) {
        pl_candidate_note(image, image->debug->path,
                          "given up, because the recording does not tell where it was loaded");
        pl_image_drop_files(image);
        image->status = PL_IMAGE_MISSING;
    }
    return NULL;
}

struct pl_error *pl_kernel_add_symbols(struct pl_image *image)
{
    PL_TRY(load_kallsyms(image->owner));
    PL_AUTO_FREE char *module = pl_module_name(image->name);
    PL_TRY_ALLOC(module);
    size_t first = image->symbols.functions.count;
    PL_TRY(pl_kallsyms_add_to(&image->owner->kallsyms,
                              image->kind == PL_IMAGE_KERNEL ? NULL : module, image->runtime_addr,
                              &image->symbols));
    for (size_t i = first; i < image->symbols.functions.count; i++) {
        struct pl_symbol *symbol = &image->symbols.functions.items[i];
        symbol->address = pl_image_address(image, symbol->address);
        image->status = PL_IMAGE_FOUND;
        image->has_all_symbols = true;
    }
    return NULL;
}
