// ssh and git:// cannot speak to an HTTP proxy themselves, but both can run a command that does.
#include <arpa/inet.h>
#include <errno.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdbool.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "shim.h"

static bool write_all(int fd, const char *bytes, size_t size) {
  while (size > 0) {
    ssize_t written = write(fd, bytes, size);
    if (written < 0) return false;
    bytes += written;
    size -= (size_t)written;
  }
  return true;
}

static void copy(int from, int to) {
  static char buffer[1 << 16];
  ssize_t size;
  do {
    size = read(from, buffer, sizeof buffer);
  } while (size > 0 && write_all(to, buffer, (size_t)size));
}

// Reads a byte at a time, since what follows the head belongs to the tunnel.
static bool is_accepted(int peer) {
  char head[4096] = {0};
  for (size_t size = 0; size < sizeof head - 1 && read(peer, head + size, 1) == 1;) {
    size++;
    if (size >= 4 && memcmp(head + size - 4, "\r\n\r\n", 4) == 0) {
      return memcmp(head + strlen("HTTP/1.1"), " 200", 4) == 0;
    }
  }
  return false;
}

_Noreturn void tunnel(int port, const char *greeting) {
  struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  int peer = socket(AF_INET, SOCK_STREAM, 0);
  if (peer < 0 || connect(peer, (struct sockaddr *)&address, sizeof address) < 0) fail("connect");
  if (*greeting && !(write_all(peer, greeting, strlen(greeting)) && is_accepted(peer))) {
    errno = ECONNREFUSED;
    fail("connect through the proxy");
  }
  pid_t sender = fork();
  if (sender < 0) fail("fork");
  if (sender == 0) {
    copy(STDIN_FILENO, peer);
    shutdown(peer, SHUT_WR);
    _exit(0);
  }
  copy(peer, STDOUT_FILENO);
  kill(sender, SIGKILL);
  _exit(0);
}
