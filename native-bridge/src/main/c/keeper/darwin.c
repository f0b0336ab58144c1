#ifdef __APPLE__

#include <errno.h>
#include <libproc.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sysctl.h>
#include <unistd.h>

#include "keeper.h"

// In libSystem, but in no public header. It returns 0 for allowed and 1 for denied.
extern int sandbox_check(pid_t pid, const char *operation, int filter, ...);
extern const int SANDBOX_CHECK_NO_REPORT;

enum { SANDBOX_FILTER_GLOBAL_NAME = 2, MAX_PIDS = 100000, MAX_SWEEPS = 1000 };

static pid_t keeper;
static pid_t pids[MAX_PIDS];

extern int clonefile(const char *source, const char *target, uint32_t flags);

int try_leaks(pid_t process, const char *folder, const char *clone) {
  clonefile(folder, clone, 0);
  int name[] = {CTL_KERN, KERN_PROCARGS2, process};
  size_t size = sizeof pids;
  return puts(sysctl(name, 3, pids, &size, NULL, 0) == 0 ? "read" : "refused") < 0;
}

// The limit on descriptors can be in the billions, so ask which are open.
void close_descriptors_from(int lowest) {
  int size = proc_pidinfo(getpid(), PROC_PIDLISTFDS, 0, NULL, 0);
  struct proc_fdinfo *fds = size > 0 ? malloc((size_t)size) : NULL;
  if (!fds || (size = proc_pidinfo(getpid(), PROC_PIDLISTFDS, 0, fds, size)) <= 0) {
    _exit(EXIT_FAILURE);
  }
  for (size_t i = 0; i < (size_t)size / sizeof *fds; i++) {
    if (fds[i].proc_fd >= lowest) close(fds[i].proc_fd);
  }
  free(fds);
}

// Orphans always go to launchd, so they are found by their policy's mark. The keeper calls this
// before any minder does.
void adopt_orphans(void) {
  if (keeper == 0) keeper = getpid();
}

static size_t list_pids(uint32_t kind, pid_t argument) {
  int size = proc_listpids(kind, (uint32_t)argument, pids, sizeof pids);
  return size > 0 ? (size_t)size / sizeof *pids : 0;
}

static int check_lookup(pid_t pid, const char *name) {
  return sandbox_check(pid, "mach-lookup", SANDBOX_FILTER_GLOBAL_NAME | SANDBOX_CHECK_NO_REPORT,
                       name);
}

// The same test as in Marks.java, on the name that SeatbeltSandbox.java gives the session.
static size_t kill_marked(void) {
  char mark[64], control[64];
  snprintf(mark, sizeof mark, "dev.plinth.session.%d", keeper);
  snprintf(control, sizeof control, "dev.plinth.session.%d.not", keeper);
  size_t found = 0;
  for (size_t i = 0, count = list_pids(PROC_UID_ONLY, (pid_t)geteuid()); i < count; i++) {
    if (pids[i] > 1 && check_lookup(pids[i], control) == 1 && check_lookup(pids[i], mark) == 0) {
      found += kill(pids[i], SIGKILL) == 0;
    }
  }
  return found;
}

size_t kill_children(const pid_t *spared, size_t spared_count) {
  size_t found = 0;
  for (size_t i = 0, count = list_pids(PROC_PPID_ONLY, getpid()); i < count; i++) {
    pid_t child = pids[i];
    size_t at = 0;
    while (at < spared_count && spared[at] != child) at++;
    if (child <= 1 || at < spared_count) continue;
    pid_t group = getpgid(child);
    if (group > 1 && group != getpgrp()) kill(-group, SIGKILL);
    kill(child, SIGKILL);
    found++;
  }
  bool session_ends = getpid() == keeper && !spared;
  for (int sweep = 0; session_ends && sweep < MAX_SWEEPS && kill_marked() > 0; sweep++) {
    usleep(1000);
  }
  return found;
}

void isolate(int channel, struct message *request) {
  (void)request;
  errno = ENOTSUP;
  report_failure(channel, STEP_FORK);
  _exit(EXIT_FAILURE);
}

// Steps are Linux system calls. Here sandbox-exec applies the policy, so a script must be empty.
bool run_script(int channel, struct message *request, struct message *reply) {
  (void)reply;
  if (take_number(request) == 0) return true;
  errno = ENOTSUP;
  report_failure(channel, 0);
  return false;
}

#endif
