#include "wire.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum { EXIT_PLINTH_FAILED = 125 };

union descriptor_space {
  struct cmsghdr alignment;
  char bytes[CMSG_SPACE(WIRE_MAX_FDS * sizeof(int))];
};

static void require(bool condition) {
  if (!condition) _exit(EXIT_PLINTH_FAILED);
}

static void append(struct message *message, const void *bytes, size_t size) {
  message->bytes = realloc(message->bytes, message->size + size + 1);
  require(message->bytes != NULL);
  memcpy(message->bytes + message->size, bytes, size);
  message->size += size;
}

void put_number(struct message *message, int64_t number) {
  append(message, &number, sizeof number);
}

void put_bytes(struct message *message, const void *bytes, size_t size) {
  put_number(message, (int64_t)size);
  append(message, bytes, size);
  append(message, "", 1);
}

void put_string(struct message *message, const char *string) {
  put_bytes(message, string, strlen(string));
}

void put_strings(struct message *message, char *const *strings) {
  int64_t count = 0;
  while (strings[count]) count++;
  put_number(message, count);
  for (; *strings; strings++) put_string(message, *strings);
}

void put_fd(struct message *message, int fd) {
  require(message->fd_count < WIRE_MAX_FDS);
  message->fds[message->fd_count++] = fd;
}

static char *advance(struct message *message, size_t size) {
  require(size <= message->size - message->read_at);
  message->read_at += size;
  return message->bytes + message->read_at - size;
}

int64_t take_number(struct message *message) {
  int64_t number;
  memcpy(&number, advance(message, sizeof number), sizeof number);
  return number;
}

char *take_bytes(struct message *message, size_t *size) {
  *size = (size_t)take_number(message);
  char *bytes = advance(message, *size);
  require(*advance(message, 1) == '\0');
  return bytes;
}

char *take_string(struct message *message) {
  size_t size;
  return take_bytes(message, &size);
}

char **take_strings(struct message *message) {
  size_t count = (size_t)take_number(message);
  require(count <= message->size);
  char **strings = calloc(count + 1, sizeof *strings);
  require(strings != NULL);
  for (size_t i = 0; i < count; i++) strings[i] = take_string(message);
  return strings;
}

bool send_message(int socket, struct message *message) {
  uint32_t head[2] = {message->type, (uint32_t)message->size};
  struct iovec parts[2] = {{head, sizeof head}, {message->bytes, message->size}};
  struct msghdr packet = {.msg_iov = parts, .msg_iovlen = 2};
  union descriptor_space space = {0};
  if (message->fd_count > 0) {
    size_t size = (size_t)message->fd_count * sizeof(int);
    packet.msg_control = space.bytes;
    packet.msg_controllen = CMSG_SPACE(size);
    space.alignment.cmsg_level = SOL_SOCKET;
    space.alignment.cmsg_type = SCM_RIGHTS;
    space.alignment.cmsg_len = CMSG_LEN(size);
    memcpy(CMSG_DATA(&space.alignment), message->fds, size);
  }
  while (parts[0].iov_len + parts[1].iov_len > 0) {
    ssize_t sent = sendmsg(socket, &packet, MSG_NOSIGNAL);
    if (sent < 0 && errno == EINTR) continue;
    if (sent < 0) break;
    packet.msg_control = NULL;
    packet.msg_controllen = 0;
    for (int i = 0; i < 2 && sent > 0; i++) {
      size_t step = (size_t)sent < parts[i].iov_len ? (size_t)sent : parts[i].iov_len;
      parts[i].iov_base = (char *)parts[i].iov_base + step;
      parts[i].iov_len -= step;
      sent -= (ssize_t)step;
    }
  }
  free(message->bytes);
  message->bytes = NULL;
  return parts[0].iov_len + parts[1].iov_len == 0;
}

static void collect_descriptors(struct msghdr *packet, struct message *message) {
  struct cmsghdr *control = CMSG_FIRSTHDR(packet);
  if (!control || control->cmsg_level != SOL_SOCKET || control->cmsg_type != SCM_RIGHTS) return;
  for (size_t at = 0; CMSG_LEN(at) < control->cmsg_len; at += sizeof(int)) {
    int fd;
    memcpy(&fd, CMSG_DATA(control) + at, sizeof fd);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    put_fd(message, fd);
  }
}

static bool receive_exactly(int socket, void *into, size_t size, struct message *message) {
  for (size_t filled = 0; filled < size;) {
    union descriptor_space space;
    struct iovec part = {(char *)into + filled, size - filled};
    struct msghdr packet = {
        .msg_iov = &part, .msg_iovlen = 1, .msg_control = &space, .msg_controllen = sizeof space};
    ssize_t received = recvmsg(socket, &packet, 0);
    if (received < 0 && errno == EINTR) continue;
    if (received <= 0 || (packet.msg_flags & MSG_CTRUNC)) return false;
    collect_descriptors(&packet, message);
    filled += (size_t)received;
  }
  return true;
}

bool receive_message(int socket, struct message *message) {
  *message = (struct message){0};
  uint32_t head[2];
  if (!receive_exactly(socket, head, sizeof head, message) || head[1] > WIRE_MAX_BYTES)
    return false;
  message->type = head[0];
  message->size = head[1];
  message->bytes = malloc(message->size + 1);
  return message->bytes && receive_exactly(socket, message->bytes, message->size, message);
}

void discard_message(struct message *message) {
  free(message->bytes);
  for (int i = 0; i < message->fd_count; i++) {
    if (message->fds[i] >= 0) close(message->fds[i]);
  }
  *message = (struct message){0};
}
