/* The view `waits`: the stretches in which threads were blocked, where, and who ended them. */
#include "query/facts.h"
#include "query/timeline/viewport.h"
#include "query/timeline/wait_site.h"
#include "query/views.h"
#include "source/recording.h"
#include "wire/event.h"

enum {
    MOST_WAITS = 1 << 20
};

struct wait {
    struct pl_span span;
    uint64_t ran_ns;  /* when the thread last got a core before it */
    uint64_t left_ns; /* when it began to give the core up */
    uint64_t woken_ns;
    uint32_t thread;
    uint32_t stack;
    uint32_t waker;       /* PL_NONE for an interrupt */
    uint32_t waker_stack; /* PL_NONE if no wake-up was recorded */
    bool is_over;
};

struct thread {
    uint64_t ran_ns;
    uint64_t blocked_ns;
    bool is_blocked;
    bool has_exited;
};

struct search {
    struct pl_viewport viewport;
    struct pl_request all_time; /* selects the threads, and is only for scanning */
    uint64_t shortest_ns;
    size_t limit;
    struct thread *threads;
    PL_VECTOR(struct wait) waits;
};

static void search_deinit(struct search *search)
{
    pl_vector_deinit(&search->waits);
}

static uint64_t length_of(const struct wait *wait)
{
    return wait->span.to_ns - wait->span.from_ns;
}

static int by_thread(const void *left_item, const void *right_item)
{
    const struct wait *left = left_item;
    const struct wait *right = right_item;
    return left->thread != right->thread ? PL_COMPARE(left->thread, right->thread)
                                         : PL_COMPARE(left->span.from_ns, right->span.from_ns);
}

static int longest_first(const void *left, const void *right)
{
    int order = PL_COMPARE(length_of(right), length_of(left));
    return order ? order : by_thread(left, right);
}

static void keep_longest(struct search *search)
{
    pl_vector_sort(&search->waits, longest_first);
    if (search->waits.count <= search->limit)
        return;
    search->waits.count = search->limit;
    search->shortest_ns = length_of(pl_vector_last(&search->waits));
}

static struct pl_error *end_wait(struct search *search, uint32_t id, uint64_t time_ns, bool is_over)
{
    const struct thread *thread = &search->threads[id];
    struct pl_span range = search->viewport.span;
    if (!thread->is_blocked || time_ns <= range.from_ns || thread->blocked_ns >= range.to_ns ||
        time_ns < thread->blocked_ns + search->shortest_ns ||
        !pl_ranges_touch(search->viewport.request->ranges, thread->blocked_ns, time_ns - 1))
        return NULL;
    struct wait wait = {{thread->blocked_ns, time_ns},
                        thread->ran_ns,
                        thread->blocked_ns,
                        .thread = id,
                        .stack = PL_NONE,
                        .waker = PL_NONE,
                        .waker_stack = PL_NONE,
                        .is_over = is_over};
    PL_TRY_ALLOC(pl_vector_push(&search->waits, wait));
    if (search->waits.count > 2 * search->limit)
        keep_longest(search);
    return NULL;
}

static uint64_t time_of(const struct search *search, const struct pl_batch *batch, size_t row)
{
    return batch->columns[PL_STREAM_TIME][row] - search->all_time.model->info.start_ns;
}

static struct pl_error *take_switches(void *context, const struct pl_batch *batch)
{
    struct search *search = context;
    for (size_t row = 0; row < batch->count; row++) {
        uint32_t id = (uint32_t)batch->columns[PL_STREAM_THREAD][row];
        uint64_t kind = batch->columns[PL_STREAM_VALUE][row];
        uint64_t time_ns = time_of(search, batch, row);
        struct thread *thread = &search->threads[id];
        PL_TRY(end_wait(search, id, time_ns, true));
        thread->has_exited |= kind == PL_SWITCH_EXIT;
        thread->is_blocked = kind == PL_SWITCH_OUT_BLOCKED && !thread->has_exited &&
                             pl_thread_is_real(&search->all_time.model->threads.items[id]);
        *(kind == PL_SWITCH_IN ? &thread->ran_ns : &thread->blocked_ns) = time_ns;
    }
    return NULL;
}

/* The first wait of the row's thread that ends after the row, or null. */
static struct wait *wait_after(const struct search *search, const struct pl_batch *batch,
                               size_t row)
{
    uint64_t thread = batch->columns[PL_STREAM_THREAD][row];
    uint64_t time_ns = time_of(search, batch, row);
    size_t low = 0;
    for (size_t high = search->waits.count; low < high;) {
        size_t middle = low + (high - low) / 2;
        const struct wait *wait = &search->waits.items[middle];
        if (wait->thread < thread || (wait->thread == thread && wait->span.to_ns <= time_ns))
            low = middle + 1;
        else
            high = middle;
    }
    bool is_found = low < search->waits.count && search->waits.items[low].thread == thread;
    return is_found ? &search->waits.items[low] : NULL;
}

/* The sample is taken just before the switch. */
static struct pl_error *take_stacks(void *context, const struct pl_batch *batch)
{
    for (size_t row = 0; row < batch->count; row++) {
        struct wait *wait = wait_after(context, batch, row);
        uint64_t time_ns = time_of(context, batch, row);
        if (wait && time_ns >= wait->ran_ns) {
            wait->stack = (uint32_t)batch->columns[PL_STREAM_STACK][row];
            wait->left_ns = PL_MIN(time_ns, wait->span.from_ns);
        }
    }
    return NULL;
}

static struct pl_error *take_wakeups(void *context, const struct pl_batch *batch)
{
    const struct pl_model *model = ((const struct search *)context)->all_time.model;
    for (size_t row = 0; row < batch->count; row++) {
        struct wait *wait = wait_after(context, batch, row);
        uint64_t time_ns = time_of(context, batch, row);
        uint64_t waker = batch->columns[PL_STREAM_VALUE][row];
        uint64_t stack = batch->columns[PL_STREAM_STACK][row];
        if (!wait || time_ns < wait->left_ns || wait->waker_stack != PL_NONE ||
            stack >= model->stacks.count)
            continue;
        wait->woken_ns = time_ns;
        wait->waker = waker < model->threads.count ? (uint32_t)waker : PL_NONE;
        wait->waker_stack = (uint32_t)stack;
    }
    return NULL;
}

static struct pl_error *find_waits(struct search *search)
{
    const unsigned when_and_who = PL_COLUMN_BIT(PL_STREAM_TIME) | PL_COLUMN_BIT(PL_STREAM_THREAD);
    const unsigned value = PL_COLUMN_BIT(PL_STREAM_VALUE);
    const unsigned stack = PL_COLUMN_BIT(PL_STREAM_STACK);
    const struct pl_request *scan = &search->all_time;
    const struct pl_model *model = scan->model;
    PL_TRY(pl_scan(scan, PL_STREAM_SWITCHES, 0, when_and_who | value, take_switches, search));
    for (uint32_t id = 0; id < model->threads.count; id++)
        PL_TRY(end_wait(search, id, pl_duration_ns(model), false));
    keep_longest(search);
    pl_vector_sort(&search->waits, by_thread);
    for (uint32_t source = 0; search->waits.count && source < model->sources.count; source++) {
        if (model->sources.items[source].kind == PL_DATA_SOURCE_OFF_CPU)
            PL_TRY(pl_scan(scan, PL_STREAM_SAMPLES, source, when_and_who | stack, take_stacks,
                           search));
    }
    if (search->waits.count)
        PL_TRY(pl_scan(scan, PL_STREAM_WAKEUPS, 0, when_and_who | value | stack, take_wakeups,
                       search));
    pl_vector_sort(&search->waits, longest_first);
    return NULL;
}

static void put_site(struct pl_table *table, const struct pl_request *request, uint32_t stack)
{
    const struct pl_model *model = request->model;
    struct pl_wait_site site = pl_wait_site_of(model, stack, request->shows_inlines);
    pl_table_put_lasting_text(table, site.call);
    pl_table_put_lasting_text(table, pl_function_name(model, site.place.function));
    pl_table_put_function_id(table, site.place.function);
    pl_table_put_line(table, model, site.place.file, site.place.line);
}

static void put_waker(struct pl_table *table, const struct pl_request *request,
                      const struct wait *wait)
{
    bool is_known = wait->waker_stack != PL_NONE;
    bool is_killed = pl_stack_kills_threads(request->model, wait->waker_stack);
    bool is_thread = wait->waker != PL_NONE && !is_killed;
    const struct pl_report_thread *threads = request->model->threads.items;
    const char *cause = is_killed ? "[exit]" : "[interrupt]";
    pl_table_put_real(table, is_known ? pl_seconds(wait->woken_ns) : NAN);
    pl_table_put_lasting_text(table, is_thread ? threads[wait->waker].name : is_known ? cause : "");
    pl_table_put_id(table, is_thread ? wait->waker : PL_NONE);
    pl_table_put_id(table, is_thread ? threads[wait->waker].tid : PL_NONE);
    put_site(table, request, is_thread ? wait->waker_stack : PL_NONE);
}

struct pl_error *pl_view_waits(struct pl_request *request, struct pl_table **result)
{
    /* clang-format off */
    static const struct pl_column columns[] = {
        {"id", PL_FORMAT_NUMBER}, PL_THREAD_COLUMNS,
        {"time", PL_FORMAT_SECONDS}, {"duration", PL_FORMAT_SECONDS}, {"is_over", PL_FORMAT_FLAG},
        {"known_percent", PL_FORMAT_PERCENT}, {"is_lock", PL_FORMAT_FLAG},
        {"call", PL_FORMAT_TEXT}, {"function", PL_FORMAT_TEXT}, {"function_id", PL_FORMAT_NUMBER},
        {"file", PL_FORMAT_TEXT}, {"line", PL_FORMAT_NUMBER},
        {"woken", PL_FORMAT_SECONDS}, {"waker", PL_FORMAT_TEXT}, {"waker_id", PL_FORMAT_NUMBER},
        {"waker_tid", PL_FORMAT_NUMBER},
        {"waker_call", PL_FORMAT_TEXT}, {"waker_function", PL_FORMAT_TEXT},
        {"waker_function_id", PL_FORMAT_NUMBER}, {"waker_file", PL_FORMAT_TEXT},
        {"waker_line", PL_FORMAT_NUMBER},
    };
    /* clang-format on */
    const struct pl_query *query = &request->query;
    PL_CLEANUP(search_deinit)
    struct search search = {
        .all_time = {request->report, request->model, request->cancel,
                     .selection = request->selection},
        .limit = query->limit ? PL_MIN(query->limit, (uint32_t)MOST_WAITS) : MOST_WAITS,
    };
    struct pl_selection *selection = &search.all_time.selection;
    selection->from_ns = selection->to_ns = selection->cpu_count = 0;
    PL_TRY(pl_viewport_init(&search.viewport, request));
    PL_TRY(pl_viewport_need_switches(&search.viewport));
    PL_TRY_ARRAY(&request->arena, search.threads, request->model->threads.count);
    struct pl_span range = search.viewport.span;
    if (query->min_percent > 0 && search.viewport.bin_count)
        search.shortest_ns = (uint64_t)fmin(
            (double)(range.to_ns - range.from_ns) * query->min_percent / 100, (double)INT64_MAX);
    struct pl_gaps gaps;
    PL_TRY(pl_viewport_schedule_gaps(&search.viewport, &gaps));
    PL_TRY(find_waits(&search));

    PL_AUTO_TABLE struct pl_table *table = NULL;
    PL_TRY(pl_table_create(columns, PL_COUNT_OF(columns), &table));
    for (size_t index = 0; index < search.waits.count; index++) {
        const struct wait *wait = &search.waits.items[index];
        uint64_t known_ns = pl_lane_measure(NULL, gaps, wait->span).known_ns;
        PL_TRY(pl_request_poll(request, index));
        pl_table_put_id(table, wait->thread);
        pl_table_put_thread(table, request->model, wait->thread);
        pl_table_put_real(table, pl_seconds(wait->span.from_ns));
        pl_table_put_real(table, pl_seconds(length_of(wait)));
        pl_table_put_integer(table, wait->is_over);
        pl_table_put_real(table,
                          length_of(wait) ? 100 * (double)known_ns / (double)length_of(wait) : 100);
        pl_table_put_integer(table, pl_stack_waits_for_lock(request->model, wait->stack));
        put_site(table, request, wait->stack);
        put_waker(table, request, wait);
    }
    return pl_table_finish(&table, result);
}
