#include "keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/select.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHANNEL = 3, MAX_MINDERS = 4096 };

static pid_t minders[MAX_MINDERS];
static size_t minder_count;

void report_failure(int channel, int64_t step) {
  int error = errno;
  struct message reply = {.type = REPLY_FAILED};
  put_number(&reply, step);
  put_number(&reply, error);
  send_message(channel, &reply);
}

bool await_input_or_child(int channel) {
  sigset_t all_but_child;
  sigfillset(&all_but_child);
  sigdelset(&all_but_child, SIGCHLD);
  fd_set readable;
  FD_ZERO(&readable);
  FD_SET(channel, &readable);
  return pselect(channel + 1, &readable, NULL, NULL, NULL, &all_but_child) > 0;
}

static void interrupt_wait(int number) { (void)number; }

// Nothing of the JVM's may reach a command: no descriptor, ignored signal or terminal.
static void leave_the_supervisor(void) {
  dup2(STDIN_FILENO, CHANNEL);
  close_descriptors_from(CHANNEL + 1);
  int nothing = open("/dev/null", O_RDWR);
  if (nothing < 0) _exit(EXIT_FAILURE);
  for (int fd = 0; fd < CHANNEL; fd++) dup2(nothing, fd);
  close(nothing);
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, NULL);
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  signal(SIGCHLD, interrupt_wait);
  setsid();
  if (chdir("/") != 0) _exit(EXIT_FAILURE);
}

static void forget_minder(pid_t pid) {
  for (size_t i = 0; i < minder_count; i++) {
    if (minders[i] == pid) minders[i] = minders[--minder_count];
  }
}

// A minder that was killed leaves its tree to the keeper, and that tree must not go on unminded.
static void reap(void) {
  int status;
  bool orphans = false;
  for (pid_t pid; (pid = waitpid(-1, &status, WNOHANG)) > 0;) {
    forget_minder(pid);
    orphans |= status != 0;
  }
  while (orphans && kill_children(minders, minder_count) > 0) forget_minder(wait(NULL));
}

static void start(struct message *request) {
  errno = EAGAIN;
  pid_t minder = minder_count < MAX_MINDERS ? fork() : -1;
  if (minder == 0) {
    close(CHANNEL);
    mind_command(request);
  }
  if (minder < 0) report_failure(request->fds[0], STEP_FORK);
  if (minder > 0) minders[minder_count++] = minder;
}

static void serve(struct message *request) {
  struct message reply = {.type = REPLY_DONE};
  if (request->type == REQUEST_START) {
    start(request);
  } else if (request->type == REQUEST_ISOLATE) {
    isolate(CHANNEL, request);
    send_message(CHANNEL, &reply);
  } else if (request->type == REQUEST_SCRIPT && run_script(CHANNEL, request, &reply)) {
    send_message(CHANNEL, &reply);
  }
  discard_message(&reply);
}

int main(int count, char **words) {
#ifdef __APPLE__
  if (count == 4) return try_leaks(atoi(words[1]), words[2], words[3]);
#endif
  (void)count, (void)words;
  leave_the_supervisor();
  adopt_orphans();
  for (;;) {
    reap();
    if (!await_input_or_child(CHANNEL)) continue;
    struct message request;
    if (!receive_message(CHANNEL, &request)) break;
    serve(&request);
    discard_message(&request);
  }
  while (kill_children(NULL, 0) > 0) wait(NULL);
  return EXIT_SUCCESS;
}
