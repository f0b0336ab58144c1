#include "site.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "support.h"

#ifdef __APPLE__
#include <mach-o/dyld.h>

static char *own_path(void) {
  char path[PATH_MAX];
  uint32_t size = sizeof path;
  return _NSGetExecutablePath(path, &size) == 0 ? realpath(path, NULL) : NULL;
}

static char *inherited_restrictions(void) { return ""; }

#else

static char *link_text(const char *path) {
  char text[PATH_MAX];
  ssize_t size = readlink(path, text, sizeof text);
  return size < 0 ? NULL : format("%.*s", (int)size, text);
}

static char *own_path(void) { return link_text("/proc/self/exe"); }

// A supervisor must see the files, processes and network that its client sees, and must not hand a
// restricted client rights that it lacks.
static char *inherited_restrictions(void) {
  static const char *const namespaces[] = {"user", "mnt", "pid", "net", "ipc", "uts"};
  static const char *const fields[] = {
      "\nNoNewPrivs:", "\nSeccomp:", "\nSeccomp_filters:", "\nCapEff:"};
  char *all = "";
  for (size_t i = 0; i < sizeof namespaces / sizeof *namespaces; i++) {
    char *identity = link_text(format("/proc/self/ns/%s", namespaces[i]));
    all = format("%s %s", all, identity ? identity : "");
  }
  char *status = read_start("/proc/self/status");
  for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
    char *line = strstr(status, fields[i]);
    if (line) all = format("%s %.*s", all, (int)strcspn(line + 1, "\n"), line + 1);
  }
  // Machines that share a home have the same numbers for their first namespaces.
  return format("%s %s", all, read_start("/proc/sys/kernel/random/boot_id"));
}

#endif

static char *find_distribution(void) {
  char *path = own_path();
  if (!path) fail("cannot find its own program (%s). Is /proc mounted?", strerror(errno));
  for (int level = 0; level < 2 && strrchr(path, '/'); level++) *strrchr(path, '/') = '\0';
  return path;
}

struct site locate_site(void) {
  const char *home = getenv("HOME");
  if (!home || home[0] != '/') fail("HOME is not set to an absolute path. Set it to your home.");
  struct site site = {.home = realpath(home, NULL), .distribution = find_distribution()};
  if (!site.home) fail("cannot use HOME, %s: %s. Set it to your home.", home, strerror(errno));
  site.build = file_identity(format("%s/lib/jvm.options", site.distribution));
  if (!site.build) {
    fail(
        "%s/lib is missing or incomplete. Keep bin/plinth in its folder, and link to it from PATH.",
        site.distribution);
  }
  site.run_folder = format("%s/.plinth/run", site.home);
  char *place = format("%u %s", (unsigned)geteuid(), inherited_restrictions());
  site.socket_name =
      format("%016" PRIx64 "-%016" PRIx64 ".sock", hash_text(place), hash_text(site.build));
  return site;
}

void fail_in_nest(const struct site *site, const char *action) {
  bool refused = errno == EACCES || errno == EPERM || errno == EROFS;
  fail("cannot %s %s: %s. %s", action, site->run_folder, strerror(errno),
       refused ? "Plinth cannot be used inside Plinth or another sandbox, and needs a HOME that "
                 "it can write. Nothing ran."
               : "Check that it is a folder and that its disk is not full. Nothing ran.");
}

bool enter_run_folder(const struct site *site, bool create) {
  if (chdir(site->run_folder) != 0) {
    if (errno != ENOENT) fail_in_nest(site, "open");
    if (!create) return false;
    if ((mkdir(format("%s/.plinth", site->home), 0700) != 0 && errno != EEXIST) ||
        (mkdir(site->run_folder, 0700) != 0 && errno != EEXIST) || chdir(site->run_folder) != 0) {
      fail_in_nest(site, "make");
    }
  }
  struct stat folder;
  if (stat(".", &folder) != 0) fail_in_nest(site, "open");
  if (folder.st_uid != geteuid()) {
    fail("%s belongs to another user. Set HOME to your own home.", site->run_folder);
  }
  if ((folder.st_mode & 077) != 0 && chmod(".", 0700) != 0) fail_in_nest(site, "protect");
  return true;
}

static int open_socket(const char *name, int (*attach)(int, const struct sockaddr *)) {
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s", name);
  int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  if (fd < 0 || attach(fd, (struct sockaddr *)&address) == 0) return fd;
  int cause = errno;
  close(fd);
  errno = cause;
  return -1;
}

static int dial(int fd, const struct sockaddr *address) {
  return connect(fd, address, sizeof(struct sockaddr_un));
}

static int serve(int fd, const struct sockaddr *address) {
  return bind(fd, address, sizeof(struct sockaddr_un)) || listen(fd, SOMAXCONN);
}

int connect_to(const char *name) { return open_socket(name, dial); }

int connect_to_channel(void) {
  static const char name[] = "\0plinth-agent";
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  memcpy(address.sun_path, name, sizeof name - 1);
  int fd = socket(AF_UNIX, SOCK_STREAM, 0);
  socklen_t size = offsetof(struct sockaddr_un, sun_path) + sizeof name - 1;
  if (fd < 0 || connect(fd, (struct sockaddr *)&address, size) != 0) {
    fail("PLINTH_AGENT is set, but this is not inside 'plinth agent', so nothing ran. Unset it.");
  }
  return fd;
}

int listen_at(const char *name) { return open_socket(name, serve); }
