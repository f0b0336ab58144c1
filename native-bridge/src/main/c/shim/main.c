// Stands in for git, and for each program that gated git would start. It tells the supervisor how
// it was called and does what the answer says. It holds no rights and decides nothing.
// Signals keep their default action: the supervisor ends what it started when this process is gone.
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "shim.h"
#include "umask.h"
#include "wire.h"

extern char **environ;

// ShimRequest.java is the other end.
enum { REQUEST = 1, EXECUTE, EXIT, TUNNEL };
enum { EXIT_PLINTH_FAILED = 125 };

_Noreturn void fail(const char *step) {
  fprintf(stderr, "plinth: git: cannot %s: %s\n", step, strerror(errno));
  _exit(EXIT_PLINTH_FAILED);
}

static void open_missing_streams(void) {
  for (int fd = 0; fd <= STDERR_FILENO; fd++) {
    if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) != fd) fail("open /dev/null");
  }
}

static void send_request(int gate, char **argv) {
  char directory[PATH_MAX];
  struct message request = {.type = REQUEST};
  put_strings(&request, argv);
  put_strings(&request, environ);
  put_string(&request, getcwd(directory, sizeof directory) ? directory : "");
  put_number(&request, current_umask());
  for (int fd = 0; fd <= STDERR_FILENO; fd++) put_fd(&request, fd);
  if (!send_message(gate, &request)) fail("write to the git gate");
}

static _Noreturn void execute(struct message *answer) {
  char **places = take_strings(answer);
  char **argv = take_strings(answer);
  char **environment = take_strings(answer);
  for (; *places; places++) execve(*places, argv, environment);
  fail("start the real git");
}

// A negative status is the signal that ended the program which ran in this one's place.
static _Noreturn void leave(int status) {
  if (status < 0) {
    signal(-status, SIG_DFL);
    raise(-status);
  }
  _exit(status < 0 ? 128 - status : status);
}

int main(int argc, char **argv) {
  (void)argc;
  open_missing_streams();
  int gate = connect_to_gate();
  send_request(gate, argv);
  struct message answer;
  errno = ECONNRESET;
  if (!receive_message(gate, &answer)) fail("get an answer from the git gate");
  close(gate);
  if (answer.type == EXECUTE) execute(&answer);
  int number = (int)take_number(&answer);
  if (answer.type == TUNNEL) tunnel(number, take_string(&answer));
  leave(number);
}
