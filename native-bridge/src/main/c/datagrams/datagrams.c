// Preloaded into commands that share the host's network, where every UDP socket is unable to send.
//
// When a send fails for that reason, it is made again as a sendmsg with a flag that the filter
// traps, and the broker delivers the datagram if its receiver belongs to the session. Trapping
// every send would slow all other sockets. The library is no part of the boundary: without it, a
// program only sees the EPIPE.
//
// It is linked to no particular libc, so that glibc and musl can both load it.
#include <errno.h>
#include <stddef.h>
#include <sys/syscall.h>

#define RTLD_NEXT ((void *)-1)
#define SOL_SOCKET 1L
#define SO_PROTOCOL 38L
#define IPPROTO_UDP 17
#define MSG_FASTOPEN 0x20000000

// The kernel's iovec, msghdr and mmsghdr.
struct part {
  long bytes, length;
};
struct message {
  long name, name_length;
  struct part *parts;
  long part_count, control, control_length, flags;
};
struct counted_message {
  struct message message;
  unsigned sent;
};

typedef long (*function)(long, ...);

extern void *dlsym(void *handle, const char *name);
extern long syscall(long number, ...);

static int is_muted(long socket) {
  if (errno != EPIPE) return 0;
  int protocol = 0, size = sizeof protocol;
  syscall(SYS_getsockopt, socket, SOL_SOCKET, SO_PROTOCOL, &protocol, &size);
  errno = EPIPE;
  return protocol == IPPROTO_UDP;
}

static long relay(long socket, const struct message *message) {
  long sent;
  do {
    sent = syscall(SYS_sendmsg, socket, message, (long)MSG_FASTOPEN);
  } while (sent < 0 && errno == EINTR);
  return sent;
}

static long relay_parts(long socket, struct part *parts, long count, long name, long name_length) {
  struct message message = {name, name_length, parts, count, 0, 0, 0};
  return relay(socket, &message);
}

static long relay_each(long socket, struct counted_message *messages, unsigned count) {
  for (unsigned i = 0; i < count; i++) {
    long sent = relay(socket, &messages[i].message);
    if (sent < 0) return i == 0 ? -1 : (long)i;
    messages[i].sent = (unsigned)sent;
  }
  return count;
}

// Each row: the function, what it returns, and how the broker is asked in its place.
#define CALLS(X)                                                 \
  X(write, long, relay_parts(a, &(struct part){b, c}, 1, 0, 0))  \
  X(writev, long, relay_parts(a, (void *)b, (int)c, 0, 0))       \
  X(send, long, relay_parts(a, &(struct part){b, c}, 1, 0, 0))   \
  X(sendto, long, relay_parts(a, &(struct part){b, c}, 1, e, f)) \
  X(sendmsg, long, relay(a, (void *)b))                          \
  X(sendmmsg, int, relay_each(a, (void *)b, (unsigned)c))

#define WRAP(name, kind, instead)                                             \
  static function next_##name;                                                \
  long name(long a, long b, long c, long d, long e, long f) {                 \
    if (next_##name == NULL) next_##name = (function)dlsym(RTLD_NEXT, #name); \
    long result = (kind)next_##name(a, b, c, d, e, f);                        \
    return result == -1 && is_muted(a) ? instead : result;                    \
  }
CALLS(WRAP)

// Ahead of need, since dlsym is not safe in a signal handler or after a fork.
__attribute__((constructor)) static void find_originals(void) {
#define FIND(name, kind, instead) next_##name = (function)dlsym(RTLD_NEXT, #name);
  CALLS(FIND)
}
