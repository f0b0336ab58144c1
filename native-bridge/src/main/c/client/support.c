#include "support.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "terminal.h"

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

int failure_status = EXIT_PLINTH_FAILED;

void fail(const char *pattern, ...) {
  restore_terminal();
  char *message;
  va_list arguments;
  va_start(arguments, pattern);
  if (vasprintf(&message, pattern, arguments) >= 0) {
    // Paths are part of most messages, and must not drive the terminal.
    for (char *at = message; *at; at++) {
      if ((unsigned char)*at < ' ' && *at != '\n' && *at != '\t') *at = '?';
    }
    fprintf(stderr, "plinth: %s\n", message);
  }
  va_end(arguments);
  _exit(failure_status);
}

char *format(const char *pattern, ...) {
  char *text;
  va_list arguments;
  va_start(arguments, pattern);
  int size = vasprintf(&text, pattern, arguments);
  va_end(arguments);
  if (size < 0) fail("out of memory.");
  return text;
}

void write_all(int fd, const char *bytes, size_t size) {
  while (size > 0) {
    ssize_t written = write(fd, bytes, size);
    if (written >= 0) {
      bytes += written;
      size -= (size_t)written;
    } else if (errno == EAGAIN) {
      poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, -1);
    } else if (errno != EINTR) {
      return;
    }
  }
}

char *read_start(const char *path) {
  char bytes[32768];
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  ssize_t size = fd < 0 ? 0 : read(fd, bytes, sizeof bytes);
  if (fd >= 0) close(fd);
  return format("%.*s", size < 0 ? 0 : (int)size, bytes);
}

// FNV-1a.
uint64_t hash_text(const char *text) {
  uint64_t hash = 0xcbf29ce484222325;
  for (; *text; text++) hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
  return hash;
}

char *file_identity(const char *path) {
  struct stat file;
  if (stat(path, &file) != 0) return NULL;
  return format("%s %llu %lld.%ld", path, (unsigned long long)file.st_ino,
                (long long)file.st_mtim.tv_sec, (long)file.st_mtim.tv_nsec);
}
