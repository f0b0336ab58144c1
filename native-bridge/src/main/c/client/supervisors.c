#include "supervisors.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "jvm.h"
#include "protocol.h"
#include "support.h"
#include "wire.h"

enum { RETIRE_PATIENCE_MS = 1000, STOP_PATIENCE_MS = 30000, KILL_PATIENCE_MS = 5000 };

static volatile sig_atomic_t reached = -1;

// Whoever holds it may replace or remove a socket that nobody listens on.
static int take_lock(const struct site *site) {
  int lock = open("lock", O_RDWR | O_CREAT, 0600);
  if (lock < 0 || flock(lock, LOCK_EX) != 0) fail_in_nest(site, "write in");
  return lock;
}

static void release_lock(int lock) {
  flock(lock, LOCK_UN);
  close(lock);
}

// Returns -1, after removing what a dead supervisor left, if nobody listens. Needs the lock.
static int connect_or_clear(const struct site *site, const char *name) {
  int connection = connect_to(name);
  if (connection >= 0) return connection;
  if (errno != ENOENT && errno != ECONNREFUSED && errno != ENOTSOCK) {
    fail_in_nest(site, "reach the supervisor in");
  }
  unlink(name);
  unlink(format("%s.out", name));
  unlink(format("%s.classes", name));
  return -1;
}

static glob_t find_sockets(const char *pattern) {
  glob_t found;
  return glob(pattern, 0, NULL, &found) == 0 ? found : (glob_t){0};
}

// Sends a request without fields. False if neither an answer nor the connection's end came in time.
static bool exchange(int connection, uint32_t type, int patience_ms, struct message *answer) {
  *answer = (struct message){0};
  send_message(connection, &(struct message){.type = type});
  bool in_time = poll(&(struct pollfd){.fd = connection, .events = POLLIN}, 1, patience_ms) > 0;
  if (in_time && !receive_message(connection, answer)) answer->type = 0;
  close(connection);
  return in_time;
}

static void retire_other_builds(const struct site *site) {
  glob_t sockets = find_sockets(format("%.*s-*.sock", PLACE_LENGTH, site->socket_name));
  for (size_t i = 0; i < sockets.gl_pathc; i++) {
    if (strcmp(sockets.gl_pathv[i], site->socket_name) == 0) continue;
    int connection = connect_or_clear(site, sockets.gl_pathv[i]);
    struct message answer;
    if (connection >= 0 && exchange(connection, RETIRE, RETIRE_PATIENCE_MS, &answer) &&
        answer.type == BUSY) {
      fputs(
          "plinth: another build's supervisor still has commands or sessions, which this build "
          "cannot join. It ends when they do, or on 'plinth stop'.\n",
          stderr);
    }
  }
}

int reach_supervisor(const struct site *site, bool *started) {
  *started = false;
  int connection = connect_to(site->socket_name);
  if (connection >= 0) return reached = connection;
  int lock = take_lock(site);
  connection = connect_or_clear(site, site->socket_name);
  if (connection < 0) {
    char *java_home = find_java_home(site);
    // The socket listens before the JVM exists, so other clients simply queue on it.
    int listener = listen_at(site->socket_name);
    if (listener < 0 || (connection = connect_to(site->socket_name)) < 0) {
      fail_in_nest(site, "make a socket in");
    }
    start_supervisor(site, java_home, listener);
    close(listener);
    *started = true;
    retire_other_builds(site);
  }
  release_lock(lock);
  return reached = connection;
}

void hang_up(void) { close(reached); }

pid_t supervisor_writing(const char *output_file) {
  int file = open(output_file, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  struct flock lock = {.l_type = F_RDLCK, .l_whence = SEEK_SET};
  bool held = fcntl(file, F_GETLK, &lock) == 0 && lock.l_type != F_UNLCK && lock.l_pid > 0;
  close(file);
  return held ? lock.l_pid : 0;
}

bool is_stopped(pid_t process) {
  if (process <= 0) return false;
  char path[32], status[64] = {0};
  char *start = strcpy(path + sizeof path - sizeof "/stat", "/stat");
  for (; process > 0; process /= 10) *--start = (char)('0' + process % 10);
  start -= strlen("/proc/");
  memcpy(start, "/proc/", strlen("/proc/"));
  int file = open(start, O_RDONLY | O_CLOEXEC);
  if (file < 0) return false;
  bool stopped = read(file, status, sizeof status - 1) > 0 && strstr(status, ") T ");
  close(file);
  return stopped;
}

// Its keepers then end every command.
static bool kill_supervisor(const char *output_file) {
  pid_t supervisor = supervisor_writing(output_file);
  if (supervisor == 0 || kill(supervisor, SIGKILL) != 0) return false;
  for (int waited = 0; waited < KILL_PATIENCE_MS; waited += 10) {
    if (supervisor_writing(output_file) != supervisor) return true;
    poll(NULL, 0, 10);
  }
  return false;
}

void stop_supervisors(const struct site *site) {
  // Taken first, so that a client which may not look here is told so.
  release_lock(take_lock(site));
  glob_t sockets = find_sockets("*.sock");
  const char *stuck = NULL;
  for (size_t i = 0; i < sockets.gl_pathc; i++) {
    int lock = take_lock(site);
    int connection = connect_or_clear(site, sockets.gl_pathv[i]);
    release_lock(lock);
    if (connection < 0) continue;
    struct message answer;
    char *output_file = format("%s.out", sockets.gl_pathv[i]);
    pid_t supervisor = supervisor_writing(output_file);
    if (supervisor > 0) kill(supervisor, SIGCONT);
    if (!exchange(connection, STOP, STOP_PATIENCE_MS, &answer) && !kill_supervisor(output_file)) {
      stuck = sockets.gl_pathv[i];
    }
    if (answer.type == REFUSED) fail("%s", take_string(&answer));
  }
  if (stuck) {
    fail(
        "a supervisor has not ended after %d seconds. Kill the java process that has %s among its "
        "arguments.",
        STOP_PATIENCE_MS / 1000, stuck);
  }
}
