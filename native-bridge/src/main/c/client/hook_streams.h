// A hook's streams reach the supervisor through pipes of the client's. An agent waits until the
// real ones are closed, and a stuck supervisor would hold them open after the client has gone.
#ifndef PLINTH_HOOK_STREAMS_H
#define PLINTH_HOOK_STREAMS_H

#include <poll.h>

// Puts a pipe between the supervisor and each standard stream.
void begin_hook_streams(void);
// The descriptor that the supervisor gets for a standard stream.
int stream_to_send(int fd);
// Fills three entries, and later moves what they say is ready.
void prepare_hook_streams(struct pollfd *waits);
void advance_hook_streams(const struct pollfd *waits);
// Passes on all output that is waiting.
void flush_hook_streams(void);

#endif
