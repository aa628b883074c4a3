/* Encodes and decodes a capture worker's request. */
#include "capture/request.h"

#include "base/api.h"
#include "base/cursor.h"
#include "wire/settings.h"

static struct pl_error *check_options(const struct pl_capture_options *options)
{
    if ((options->command_count && !options->command) || (options->pid_count && !options->pids) ||
        (options->event_count && !options->events) ||
        (options->environment_count && !options->environment) ||
        (options->ssh_option_count && !options->ssh_options))
        return pl_error_create(PL_ERROR_ARGUMENT, "a list of the options has a count but no items");
    return pl_flags_check(options->flags, PL_CAPTURE_NO_KERNEL | PL_CAPTURE_OFF_CPU |
                                              PL_CAPTURE_SUDO | PL_CAPTURE_SHARE_TERMINAL);
}

struct pl_error *pl_capture_request_encode(const struct pl_capture_options *options,
                                           enum pl_operation operation, struct pl_buffer *bytes)
{
    PL_TRY(check_options(options));
    PL_AUTO_BUFFER struct pl_buffer ssh_options = {0};
    for (uint32_t i = 0; i < options->ssh_option_count; i++)
        pl_buffer_put_string(&ssh_options, options->ssh_options[i]);
    pl_buffer_put_u32(bytes, operation);
    pl_buffer_put_u32(bytes, options->flags);
    pl_buffer_put_u8(bytes, options->call_graph == PL_CALL_GRAPH_DWARF);
    pl_buffer_put_string(bytes, options->output);
    pl_buffer_put_string(bytes, options->token ? options->token : getenv("PATHLINE_TOKEN"));
    pl_buffer_put_string(bytes, options->askpass);
    pl_buffer_put_string(bytes, options->target);
    pl_buffer_put_string(bytes, options->agent);
    pl_buffer_put_u64(bytes, ssh_options.size);
    pl_buffer_put(bytes, ssh_options.data, ssh_options.size);
    PL_TRY_ALLOC(!ssh_options.failed);
    return pl_settings_encode(options, pl_is_local_address(options->target), bytes);
}

struct pl_error *pl_capture_request_decode(struct pl_bytes bytes,
                                           struct pl_capture_request *request)
{
    struct pl_cursor cursor = pl_cursor_of(bytes);
    *request = (struct pl_capture_request){.route.cancel_fd = -1};
    request->operation = pl_cursor_u32(&cursor);
    uint32_t flags = pl_cursor_u32(&cursor);
    request->route.uses_sudo = flags & PL_CAPTURE_SUDO;
    request->route.has_terminal = flags & PL_CAPTURE_SHARE_TERMINAL;
    request->chose_dwarf = pl_cursor_u8(&cursor);
    request->output = pl_cursor_string(&cursor);
    request->token = pl_cursor_string(&cursor);
    request->askpass = pl_cursor_string(&cursor);
    request->route.address = pl_cursor_string(&cursor);
    request->route.agent = pl_cursor_string(&cursor);
    request->route.ssh_options = pl_cursor_bytes(&cursor, pl_cursor_u64(&cursor));
    request->settings = pl_cursor_bytes(&cursor, pl_cursor_left(&cursor));
    return cursor.failed ? pl_error_create(PL_ERROR_ARGUMENT, "the request is damaged") : NULL;
}
