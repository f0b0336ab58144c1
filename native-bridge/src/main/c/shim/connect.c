// The three ways in which a backend offers the gate: a brokered name, a socket, or a FIFO.
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "shim.h"

static const char REACH[] = "reach the git gate";

// An abstract name starts at offset 1, after its NUL.
static int connect_to(const char *name, size_t offset) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  size_t length = offset + strlen(name);
  errno = ENAMETOOLONG;
  if (length >= sizeof address.sun_path) fail(REACH);
  memcpy(address.sun_path + offset, name, length - offset);
  socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length);
  int gate = socket(AF_UNIX, SOCK_STREAM, 0);
  if (gate < 0 || connect(gate, (struct sockaddr *)&address, size) < 0) fail(REACH);
  return gate;
}

// Where new Unix sockets are closed, the supervisor takes one end of a pair out of this process.
static int offer_pair(const char *fifo_path) {
  int ends[2];
  char taken;
  int fifo = open(fifo_path, O_WRONLY);
  if (fifo < 0 || socketpair(AF_UNIX, SOCK_STREAM, 0, ends) < 0) fail(REACH);
  if (dprintf(fifo, "%d %d\n", (int)getpid(), ends[1]) < 0) fail(REACH);
  if (read(ends[0], &taken, 1) != 1) fail(REACH);
  close(fifo);
  close(ends[1]);
  return ends[0];
}

int connect_to_gate(void) {
  const char *path = getenv("PLINTH_GATE");
  if (!path) return connect_to("plinth-gate", 1);
  struct stat status;
  bool fifo = stat(path, &status) == 0 && S_ISFIFO(status.st_mode);
  return fifo ? offer_pair(path) : connect_to(path, 0);
}
