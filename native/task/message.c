/* Framing of the messages between a task and its worker. */
#include "task/message.h"

#include "base/process.h"

bool pl_message_send(int fd, enum pl_message_kind kind, struct pl_bytes body)
{
    uint32_t header[] = {kind, (uint32_t)body.size};
    return body.size <= PL_MESSAGE_MAX_SIZE && pl_socket_send(fd, header, sizeof header) &&
           pl_socket_send(fd, body.data, body.size);
}

static bool receive_exactly(int fd, void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        size_t received = pl_socket_receive(fd, (char *)data + done, size - done);
        if (!received)
            return false;
        done += received;
    }
    return true;
}

bool pl_message_receive(int fd, enum pl_message_kind *kind, struct pl_buffer *body)
{
    uint32_t header[2];
    if (!receive_exactly(fd, header, sizeof header) || header[1] > PL_MESSAGE_MAX_SIZE)
        return false;
    *kind = header[0];
    body->size = 0;
    uint8_t *place = pl_buffer_extend(body, header[1]);
    return place && receive_exactly(fd, place, header[1]);
}
