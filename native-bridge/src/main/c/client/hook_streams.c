#include "hook_streams.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "support.h"

enum { CHUNK = 65536 };

// The far ends stay open here, so that no write meets a closed pipe and a request can be repeated.
static int far[3] = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO};
static int near[3] = {-1, -1, -1};
static char input[CHUNK];
static size_t input_size, input_sent;

void begin_hook_streams(void) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
    int ends[2];
    if (pipe(ends) != 0) fail("cannot make a pipe: %s.", strerror(errno));
    near[fd] = ends[fd == STDIN_FILENO];
    far[fd] = ends[fd != STDIN_FILENO];
    fcntl(near[fd], F_SETFL, O_NONBLOCK);
  }
}

int stream_to_send(int fd) { return far[fd]; }

void prepare_hook_streams(struct pollfd *waits) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
    waits[fd] = (struct pollfd){.fd = near[fd], .events = fd == STDIN_FILENO ? POLLOUT : POLLIN};
  }
  if (near[STDIN_FILENO] >= 0 && input_sent == input_size) {
    waits[STDIN_FILENO] = (struct pollfd){.fd = STDIN_FILENO, .events = POLLIN};
  }
}

static void pass_input(void) {
  if (input_sent == input_size) {
    ssize_t count = read(STDIN_FILENO, input, sizeof input);
    if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
    if (count <= 0) {
      close(near[STDIN_FILENO]);
      near[STDIN_FILENO] = -1;
      return;
    }
    input_size = (size_t)count;
    input_sent = 0;
  }
  ssize_t sent = write(near[STDIN_FILENO], input + input_sent, input_size - input_sent);
  if (sent > 0) input_sent += (size_t)sent;
}

void advance_hook_streams(const struct pollfd *waits) {
  if (waits[STDIN_FILENO].revents) pass_input();
  if (waits[STDOUT_FILENO].revents || waits[STDERR_FILENO].revents) flush_hook_streams();
}

void flush_hook_streams(void) {
  char bytes[CHUNK];
  for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO && near[fd] >= 0; fd++) {
    for (ssize_t count; (count = read(near[fd], bytes, sizeof bytes)) > 0;) {
      write_all(fd, bytes, (size_t)count);
    }
  }
}
