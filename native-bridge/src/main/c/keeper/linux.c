#ifdef __linux__

#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "keeper.h"

// SyscallBatch.java describes these.
enum argument_kind {
  ARGUMENT_NUMBER,
  ARGUMENT_BYTES,
  ARGUMENT_LENT,
  ARGUMENT_RESULT,
  ARGUMENT_BPF
};
enum step_kind { STEP_REQUIRED, STEP_OPTIONAL, STEP_KEPT, STEP_POSITIVE };
enum { MAX_ARGUMENTS = 6 };

void close_descriptors_from(int lowest) {
  if (syscall(SYS_close_range, lowest, ~0U, 0) == 0) return;
  for (long fd = sysconf(_SC_OPEN_MAX); fd >= lowest; fd--) close((int)fd);
}

void adopt_orphans(void) {
  if (prctl(PR_SET_CHILD_SUBREAPER, 1) != 0) _exit(EXIT_FAILURE);
}

size_t kill_children(const pid_t *spared, size_t spared_count) {
  FILE *children;
  // A passing shortage must not read as "no children", which would leave a tree running.
  while (!(children = fopen("/proc/thread-self/children", "re")) &&
         (errno == ENFILE || errno == ENOMEM || errno == EINTR)) {
    usleep(10000);
  }
  if (!children) return 0;
  size_t found = 0;
  for (pid_t child; fscanf(children, "%d", &child) == 1;) {
    size_t at = 0;
    while (at < spared_count && spared[at] != child) at++;
    if (at < spared_count) continue;
    // One signal to the group outruns a fork storm.
    pid_t group = getpgid(child);
    if (group > 1 && group != getpgrp()) kill(-group, SIGKILL);
    kill(child, SIGKILL);
    found++;
  }
  fclose(children);
  return found;
}

static bool write_proc_file(pid_t pid, const char *name, const char *text) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
  int fd = open(path, O_WRONLY | O_CLOEXEC);
  return fd >= 0 && write(fd, text, strlen(text)) >= 0 && close(fd) == 0;
}

void isolate(int channel, struct message *request) {
  long namespaces = take_number(request);
  int mapped[2];
  pid_t child =
      pipe(mapped) == 0 ? (pid_t)syscall(SYS_clone, namespaces | SIGCHLD, 0, 0, 0, 0) : -1;
  if (child < 0) {
    report_failure(channel, STEP_FORK);
    _exit(EXIT_FAILURE);
  }
  if (child == 0) {
    char go;
    close(mapped[1]);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (read(mapped[0], &go, 1) != 1) _exit(EXIT_FAILURE);
    close(mapped[0]);
    return;
  }
  if (write_proc_file(child, "setgroups", "deny") &&
      write_proc_file(child, "uid_map", take_string(request)) &&
      write_proc_file(child, "gid_map", take_string(request)) && write(mapped[1], "", 1) == 1) {
    close(channel);
    waitpid(child, NULL, 0);
    _exit(EXIT_SUCCESS);
  }
  report_failure(channel, STEP_ID_MAP);
  close(mapped[1]);
  waitpid(child, NULL, 0);
  _exit(EXIT_FAILURE);
}

static long take_argument(struct message *request, const long *results,
                          struct sock_fprog *program) {
  size_t size;
  switch (take_number(request)) {
    case ARGUMENT_BYTES:
      return (long)take_bytes(request, &size);
    case ARGUMENT_LENT:
      return request->fds[take_number(request)];
    case ARGUMENT_RESULT:
      return results[take_number(request)];
    case ARGUMENT_BPF:
      program->filter = (void *)take_bytes(request, &size);
      program->len = (unsigned short)(size / sizeof(struct sock_filter));
      return (long)program;
    default:
      return take_number(request);
  }
}

bool run_script(int channel, struct message *request, struct message *reply) {
  int64_t count = take_number(request);
  long results[count + 1];
  for (int64_t step = 0; step < count; step++) {
    int64_t kind = take_number(request);
    long number = take_number(request);
    struct sock_fprog program;
    long a[MAX_ARGUMENTS] = {0};
    for (int64_t i = 0, given = take_number(request); i < given && i < MAX_ARGUMENTS; i++) {
      a[i] = take_argument(request, results, &program);
    }
    results[step] = syscall(number, a[0], a[1], a[2], a[3], a[4], a[5]);
    if (kind == STEP_POSITIVE ? results[step] <= 0 : results[step] == -1 && kind != STEP_OPTIONAL) {
      report_failure(channel, step);
      return false;
    }
    if (kind == STEP_KEPT) put_fd(reply, (int)results[step]);
  }
  return true;
}

#endif
