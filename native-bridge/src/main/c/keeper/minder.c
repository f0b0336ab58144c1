#include <errno.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keeper.h"

extern char **environ;

// A field that holds the index of one of the request's descriptors, or -1 for none.
static int take_descriptor(struct message *request) {
  int64_t index = take_number(request);
  return index >= 0 && index < request->fd_count ? request->fds[index] : -1;
}

static bool prepare_process(struct message *request, int terminal) {
  if (setpgid(0, 0) != 0 || (terminal >= 0 && tcsetpgrp(terminal, getpid()) != 0)) return false;
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++) {
    int fd = take_descriptor(request);
    if ((fd < 0 ? close(stream) : dup2(fd, stream)) < 0) return false;
  }
  umask((mode_t)take_number(request));
  rlim_t file_size = (rlim_t)take_number(request);
  return file_size == 0 || setrlimit(RLIMIT_FSIZE, &(struct rlimit){file_size, file_size}) == 0;
}

// execvp also says EACCES when it merely could not search a directory on PATH. A shell does not.
static int exec_error(const char *name) {
  int error = errno;
  char *search = getenv("PATH");
  if (error != EACCES || strchr(name, '/') || !search) return error;
  for (char *directory; (directory = strsep(&search, ":"));) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", *directory ? directory : ".", name);
    if (access(path, F_OK) == 0) return error;
  }
  return ENOENT;
}

// The supervisor works out the details while this process is being forked.
static _Noreturn void become_command(int channel, int details, int terminal) {
  struct message *request = &(struct message){0};
  if (!receive_message(details, request)) _exit(EXIT_FAILURE);
  char **argv = take_strings(request);
  environ = take_strings(request);
  const char *directory = take_string(request);
  struct message ready = {.type = REPLY_DONE};
  put_number(&ready, getppid());
  if (!prepare_process(request, terminal)) {
    report_failure(channel, STEP_PROCESS);
  } else if (!run_script(channel, request, &ready)) {
    // The script has reported its own failure.
  } else if (chdir(directory) != 0) {
    report_failure(channel, STEP_DIRECTORY);
  } else if (send_message(channel, &ready)) {
    // With a copy of the listener here, a trapped exec would outwait the supervisor's death.
    discard_message(&ready);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    execvp(argv[0], argv);
    struct message failure = {.type = REPLY_NOT_EXECUTED};
    put_number(&failure, exec_error(argv[0]));
    send_message(channel, &failure);
  }
  _exit(EXIT_FAILURE);
}

static int64_t microseconds(struct timeval time) { return time.tv_sec * 1000000LL + time.tv_usec; }

// Reaps what has ended and reports the command's own end. False when no child is left.
static bool reap(int channel, pid_t *command, int options) {
  int status;
  struct rusage usage;
  pid_t pid;
  for (; (pid = wait4(-1, &status, options | WUNTRACED, &usage)) > 0; options = WNOHANG) {
    if (pid != *command) continue;
    if (WIFSTOPPED(status)) {
      struct message suspended = {.type = REPLY_SUSPENDED};
      if (WSTOPSIG(status) == SIGTSTP) send_message(channel, &suspended);
      continue;
    }
    *command = 0;
    struct message ended = {.type = REPLY_ENDED};
    put_number(&ended, WIFSIGNALED(status) ? -WTERMSIG(status) : WEXITSTATUS(status));
    put_number(&ended, microseconds(usage.ru_utime) + microseconds(usage.ru_stime));
    put_number(&ended, usage.ru_maxrss);
    send_message(channel, &ended);
  }
  return pid == 0;
}

// False when the tree must end: the supervisor said so, or it is gone.
static bool obey(int channel, pid_t command) {
  struct message order;
  if (!receive_message(channel, &order) || order.type != REQUEST_SIGNAL) return false;
  int number = (int)take_number(&order);
  bool whole_group = take_number(&order) != 0;
  if (command > 0) kill(whole_group ? -command : command, number);
  discard_message(&order);
  return true;
}

_Noreturn void mind_command(struct message *request) {
  int channel = request->fds[0];
  adopt_orphans();
  // The minder leads the session, since the kernel would not let Ctrl-Z stop a leader's group.
  int terminal = take_descriptor(request);
  bool leads = setsid() >= 0 && (terminal < 0 || ioctl(terminal, TIOCSCTTY, 0) == 0);
  pid_t command = leads ? fork() : -1;
  if (command == 0) become_command(channel, request->fds[1], terminal);
  if (command < 0) report_failure(channel, STEP_FORK);
  // A copy of the terminal here would keep its reader from ever seeing the end.
  request->fds[0] = -1;
  discard_message(request);
  while (reap(channel, &command, WNOHANG)) {
    if (await_input_or_child(channel) && !obey(channel, command)) {
      while (kill_children(NULL, 0) > 0) reap(channel, &command, 0);
    }
  }
  // An explicit farewell tells an empty tree from a minder that was killed.
  send_message(channel, &(struct message){.type = REPLY_DONE});
  _exit(EXIT_SUCCESS);
}
