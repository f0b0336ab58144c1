// bin/plinth. It hands its arguments, environment and streams to the supervisor, which does the
// rest. It exists because a JVM cannot start in a millisecond.
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __APPLE__
#include <sys/sysctl.h>
#endif

#include "conversation.h"
#include "deadline.h"
#include "hook_streams.h"
#include "jvm.h"
#include "protocol.h"
#include "supervisors.h"
#include "support.h"
#include "umask.h"
#include "wire.h"

// A supervisor that is just ending drops new clients, and one that cannot start drops them all.
enum { ATTEMPTS = 5 };

extern char **environ;

static int open_terminal(void) {
#ifdef __APPLE__
  // There, poll works on the terminal's own device and not on /dev/tty.
  int name[] = {CTL_KERN, KERN_PROC, KERN_PROC_PID, getpid()};
  struct kinfo_proc self;
  size_t size = sizeof self;
  if (sysctl(name, 4, &self, &size, NULL, 0) == 0 && self.kp_eproc.e_tdev != (dev_t)-1) {
    const char *device = devname(self.kp_eproc.e_tdev, S_IFCHR);
    int own = device ? open(format("/dev/%s", device), O_RDWR | O_NOCTTY) : -1;
    if (own >= 0) return own;
  }
#endif
  return open("/dev/tty", O_RDWR | O_NOCTTY);
}

enum stream_kind { PLAIN, TERMINAL, CLOSED };

static enum stream_kind stream_kinds[3];

// Puts /dev/null, opened the wrong way round, in place of each closed stream. Using it then fails
// as it would have, and no socket or file can take the stream's number.
static void examine_streams(void) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
    stream_kinds[fd] = isatty(fd) ? TERMINAL : fcntl(fd, F_GETFD) < 0 ? CLOSED : PLAIN;
    if (stream_kinds[fd] == CLOSED &&
        open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0) {
      fail("cannot open /dev/null: %s.", strerror(errno));
    }
  }
}

static struct message request(char **arguments, const char *cwd, mode_t mask, int controlling) {
  struct message message = {.type = INVOKE};
  put_strings(&message, arguments);
  put_strings(&message, environ);
  put_string(&message, cwd);
  put_number(&message, mask);
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
    put_fd(&message, stream_to_send(fd));
    put_number(&message, stream_kinds[fd]);
  }
  put_string(&message, controlling < 0 ? "" : format("%d", (int)getsid(0)));
  return message;
}

static bool is_accepted(int connection, struct message message) {
  // A refusal may come before the request has been read.
  send_message(connection, &message);
  if (!receive_message(connection, &message)) return false;
  if (message.type == REFUSED) fail("%s", take_string(&message));
  return message.type == ACCEPTED;
}

// This form runs in the agent's shell, whose input is not the hook's to take.
static bool reads_no_input(char **words) {
  while (*words && strncmp(*words, "--directory-after", strlen("--directory-after")) != 0) words++;
  return *words != NULL;
}

int main(int count, char **words) {
  bool is_hook = count > 1 && strcmp(words[1], "hook") == 0;
  if (is_hook) failure_status = EXIT_BLOCKED;
  examine_streams();
  if (is_hook && stream_kinds[STDIN_FILENO] != TERMINAL && !reads_no_input(words))
    begin_hook_streams();
  bool in_ring = getenv("PLINTH_AGENT") != NULL;
  // In an agent's ring, the client makes no file.
  mode_t mask = in_ring ? current_umask() : umask(077);
  struct site site = locate_site();
  if (!in_ring && count == 2 && strcmp(words[1], "stop") == 0) {
    if (enter_run_folder(&site, false)) stop_supervisors(&site);
    return 0;
  }
  start_deadline(&site, words + (count > 0));
  char *cwd = getcwd(NULL, 0);
  if (!cwd) fail("cannot find the current folder: %s. Change to one that exists.", strerror(errno));
  int controlling = open_terminal();
  if (in_ring) {
    int channel = connect_to_channel();
    if (is_accepted(channel, request(words + (count > 0), cwd, mask, controlling))) {
      converse(channel, controlling);
    }
    fail("the agent has too many calls under way, so nothing ran. Send this one again.");
  }
  for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
    enter_run_folder(&site, true);
    bool started;
    int connection = reach_supervisor(&site, &started);
    if (is_accepted(connection, request(words + (count > 0), cwd, mask, controlling))) {
      // Terminals show the folder of their foreground process.
      if (chdir(cwd) != 0) errno = 0;
      converse(connection, controlling);
    }
    close(connection);
    const char *complaint = started ? supervisor_complaint(&site) : "";
    if (*complaint)
      fail("the supervisor could not start, so nothing ran. Java said:\n%s", complaint);
  }
  fail(
      "the supervisor keeps ending before it answers, so nothing ran. Check that the disk is not "
      "full and that memory is free, and see ~/.plinth/diagnostics.");
}
