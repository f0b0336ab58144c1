#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "jvm.h"
#include "support.h"

enum { LISTENER_FD = 3, DEFAULT_IDLE_SECONDS = 900, MAX_IDLE_SECONDS = 31536000, MAX_WORDS = 24 };

struct command_line {
  char *words[MAX_WORDS];
  int count;
  const char *directory;
};

static void add(struct command_line *line, char *word) { line->words[line->count++] = word; }

// The class-data archive that came with a bundled runtime, or NULL.
static char *bundled_archive(const char *java_home) {
  char *archive = format("%s/lib/plinth.jsa", java_home);
  return access(archive, R_OK) == 0 ? archive : NULL;
}

static struct command_line java_command(const struct site *site, const char *java_home) {
  // A bundled archive was made elsewhere, and holds only for the same relative class path.
  bool relative = bundled_archive(java_home);
  struct command_line line = {.directory = relative ? site->distribution : "/"};
  add(&line, format("%s/bin/java", java_home));
  add(&line, format("@%s/lib/jvm.options", site->distribution));
  add(&line, format("-XX:ErrorFile=%s/crash.log", site->run_folder));
  add(&line, "-cp");
  add(&line, relative ? "lib/plinth.jar" : format("%s/lib/*", site->distribution));
  return line;
}

// No variable of the client's reaches the JVM: JAVA_TOOL_OPTIONS and LD_PRELOAD would run code.
static _Noreturn void execute(const struct command_line *line) {
  char *environment[] = {"PATH=/usr/bin:/bin:/usr/sbin:/sbin", "LC_ALL=C.UTF-8",
                         "MALLOC_ARENA_MAX=2", NULL};
  if (chdir(line->directory) == 0) execve(line->words[0], line->words, environment);
  dprintf(STDERR_FILENO, "cannot run %s: %s\n", line->words[0], strerror(errno));
  _exit(EXIT_PLINTH_FAILED);
}

#ifdef __APPLE__
#define OWN_DESCRIPTORS "/dev/fd"
#else
#define OWN_DESCRIPTORS "/proc/self/fd"
#endif

static void close_from(int first) {
  DIR *open_ones = opendir(OWN_DESCRIPTORS);
  if (!open_ones) fail("cannot list %s: %s.", OWN_DESCRIPTORS, strerror(errno));
  for (struct dirent *entry; (entry = readdir(open_ones));) {
    int fd = atoi(entry->d_name);
    if (fd >= first && fd != dirfd(open_ones)) close(fd);
  }
  closedir(open_ones);
}

// One client's lowered limits must not bind the commands of all the others.
static void lift_soft_limits(void) {
  static const int kinds[] = {RLIMIT_CPU, RLIMIT_FSIZE, RLIMIT_DATA, RLIMIT_AS, RLIMIT_NPROC};
  for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
    struct rlimit limit;
    if (getrlimit(kinds[i], &limit) != 0) continue;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(kinds[i], &limit);
  }
}

// Forks a process that shares nothing with the client but the listener, if that is not -1.
// True in that process.
static bool detach(int output, int listener) {
  pid_t child = fork();
  if (child < 0) fail("cannot start the supervisor: %s.", strerror(errno));
  if (child > 0) {
    waitpid(child, NULL, 0);
    return false;
  }
  setsid();
  if (fork() != 0) _exit(0);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  for (int number = 1; number < NSIG; number++) signal(number, SIG_DFL);
  lift_soft_limits();
  int null = open("/dev/null", O_RDWR);
  dup2(null, STDIN_FILENO);
  dup2(output < 0 ? null : output, STDOUT_FILENO);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  if (listener >= 0) dup2(listener, LISTENER_FD);
  close_from(listener >= 0 ? LISTENER_FD + 1 : LISTENER_FD);
  return true;
}

static void remove_matching(const char *pattern) {
  glob_t found;
  if (glob(pattern, 0, NULL, &found) != 0) return;
  for (size_t i = 0; i < found.gl_pathc; i++) unlink(found.gl_pathv[i]);
}

// Class-data sharing shortens a cold start. One supervisor lists the classes it loads, the next
// start makes an archive of them in the background, and later ones map it. A home that is used only
// once never pays for that. All three files stay in the nest, where no command can write.
static void make_archive(const struct site *site, const char *java_home, const char *stem) {
  char *list = format("%s.taken", stem);
  if (rename(format("%s.list", stem), list) != 0 || !detach(-1, -1)) return;
  char *unfinished = format("%s.part", stem);
  struct command_line line = java_command(site, java_home);
  add(&line, "-Xshare:dump");
  add(&line, format("-XX:SharedClassListFile=%s/%s", site->run_folder, list));
  add(&line, format("-XX:SharedArchiveFile=%s/%s", site->run_folder, unfinished));
  setpriority(PRIO_PROCESS, 0, 10);
  pid_t java = fork();
  if (java == 0) execute(&line);
  int status;
  if (waitpid(java, &status, 0) == java && status == 0) {
    remove_matching("*.jsa");
    rename(unfinished, format("%s.jsa", stem));
  }
  unlink(unfinished);
  unlink(list);
  _exit(0);
}

static char *in_hexadecimal(const char *text) {
  char *digits = "";
  for (; *text; text++) digits = format("%s%02x", digits, (unsigned char)*text);
  return digits;
}

static long idle_seconds(void) {
  const char *text = getenv("PLINTH_IDLE_SECONDS");
  if (!text || !*text) return DEFAULT_IDLE_SECONDS;
  char *end;
  long seconds = strtol(text, &end, 10);
  if (*end || seconds < 1 || seconds > MAX_IDLE_SECONDS) {
    fail("PLINTH_IDLE_SECONDS is '%s'. Give a whole number from 1 to %d.", text, MAX_IDLE_SECONDS);
  }
  return seconds;
}

const char *supervisor_complaint(const struct site *site) {
  char *output = read_start(format("%s.out", site->socket_name));
  // Java says this at every start, and has no switch for that line alone.
  int skipped = 0;
  sscanf(output, "%*d compiler directives added %n", &skipped);
  return output + skipped;
}

void start_supervisor(const struct site *site, const char *java_home, int listener) {
  if (strchr(site->distribution, ':')) {
    fail("Java cannot load code from %s, as it has a colon. Move it.", site->distribution);
  }
  char *jvm = file_identity(format("%s/lib/modules", java_home));
  char *stem = format("%016" PRIx64, hash_text(format("%s %s", site->build, jvm ? jvm : "")));
  char *own_files = format("%s/%s", site->run_folder, site->socket_name);
  struct command_line line = java_command(site, java_home);
#ifdef __linux__
  add(&line, format("@%s/lib/broker.options", site->distribution));
  add(&line, format("-XX:CompilerDirectivesFile=%s/lib/broker-methods.json", site->distribution));
#endif
  char *bundled = bundled_archive(java_home);
  if (bundled) {
    add(&line, format("-XX:SharedArchiveFile=%s", bundled));
  } else if (access(format("%s.jsa", stem), R_OK) == 0) {
    add(&line, format("-XX:SharedArchiveFile=%s/%s.jsa", site->run_folder, stem));
  } else if (access(format("%s.list", stem), R_OK) != 0) {
    remove_matching("*.list");
    add(&line, format("-XX:DumpLoadedClassList=%s.classes", own_files));
  }
  add(&line, format("-Djava.io.tmpdir=%s", site->run_folder));
  add(&line, format("-Dplinth.distribution=%s", site->distribution));
  add(&line, "dev.plinth.supervisor.daemon.unix.Main");
  add(&line, in_hexadecimal(site->home));
  add(&line, site->socket_name);
  add(&line, format("%ld", idle_seconds()));
  add(&line, format("%s.list", stem));
  int output = open(format("%s.out", site->socket_name), O_WRONLY | O_CREAT | O_TRUNC, 0600);
  if (output < 0) fail_in_nest(site, "write in");
  if (detach(output, listener)) {
    // It lasts as long as the process, and tells clients which one that is.
    fcntl(STDOUT_FILENO, F_SETLK, &(struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET});
    execute(&line);
  }
  close(output);
  make_archive(site, java_home, stem);
}
