// Messages between the supervisor and its C programs, over a Unix stream socket.
// A message is a type, a length, that many bytes of fields, and up to WIRE_MAX_FDS descriptors.
// A field is a 64-bit number, or a number and that many bytes followed by NUL. Both ends are on
// one machine, so numbers have its byte order. Message.java is the other end.
#ifndef PLINTH_WIRE_H
#define PLINTH_WIRE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { WIRE_MAX_FDS = 16, WIRE_MAX_BYTES = 16 << 20 };

struct message {
  uint32_t type;
  char *bytes;
  size_t size;
  size_t read_at;
  int fds[WIRE_MAX_FDS];
  int fd_count;
};

// These end the process with status 125 when memory runs out or a field is malformed.
void put_number(struct message *message, int64_t number);
void put_bytes(struct message *message, const void *bytes, size_t size);
void put_string(struct message *message, const char *string);
void put_strings(struct message *message, char *const *strings);
void put_fd(struct message *message, int fd);
int64_t take_number(struct message *message);
char *take_bytes(struct message *message, size_t *size);
char *take_string(struct message *message);
// Returns a new NULL-terminated array of pointers into the message.
char **take_strings(struct message *message);

// Frees the bytes and leaves the descriptors open. False if the peer is gone.
bool send_message(int socket, struct message *message);
// Received descriptors close on exec. False at the end of the stream or on any failure.
bool receive_message(int socket, struct message *message);
// Frees the bytes of a received message and closes its descriptors, except those set to -1.
void discard_message(struct message *message);

#endif
