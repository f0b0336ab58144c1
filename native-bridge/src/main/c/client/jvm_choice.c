// The supervisor runs uncontained, and PATH often holds folders that a command can write
// (node_modules/.bin, .venv/bin). So JAVA_HOME and PATH only choose among trusted JVMs.
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "jvm.h"
#include "support.h"

enum { OLDEST_JAVA = 17 };

// Where package managers and official images put JVMs.
static const char *const SYSTEM_HOMES[] = {
    "/usr/lib/jvm/*",
    "/usr/lib64/jvm/*",
    "/usr/java/*",
    "/usr/local/openjdk*",
    "/opt/java/*",
    "/opt/jdk*",
    "/Library/Java/JavaVirtualMachines/*/Contents/Home",
    "/opt/homebrew/Cellar/openjdk*/*/libexec/openjdk.jdk/Contents/Home",
    "/usr/local/Cellar/openjdk*/*/libexec/openjdk.jdk/Contents/Home",
};
enum { SYSTEM_HOME_COUNT = sizeof SYSTEM_HOMES / sizeof *SYSTEM_HOMES };

// The real home of the folder's bin/java, or NULL unless that is a recent enough JVM.
static char *usable_home(const char *folder) {
  char *home = folder && folder[0] == '/' ? realpath(format("%s/bin/java", folder), NULL) : NULL;
  if (!home || access(home, X_OK) != 0) return NULL;
  char *suffix = strrchr(home, '/') - strlen("/bin");
  if (suffix <= home || strcmp(suffix, "/bin/java") != 0) return NULL;
  *suffix = '\0';
  static const char key[] = "JAVA_VERSION=\"";
  char *version = strstr(read_start(format("%s/release", home)), key);
  return version && atoi(version + strlen(key)) >= OLDEST_JAVA ? home : NULL;
}

static bool only_root_can_change(const char *home) {
  char *path = format("%s/bin/java", home);
  for (char *slash; (slash = strrchr(path, '/')); *slash = '\0') {
    struct stat entry;
    if (stat(path, &entry) != 0 || entry.st_uid != 0 || (entry.st_mode & 022)) return false;
  }
  return true;
}

static bool is_trusted(const char *home, const char *built_with) {
  if (!home) return false;
  if (built_with && strcmp(home, built_with) == 0) return true;
  for (size_t i = 0; i < SYSTEM_HOME_COUNT; i++) {
    if (fnmatch(SYSTEM_HOMES[i], home, FNM_PATHNAME) == 0) return true;
  }
  return geteuid() != 0 && only_root_can_change(home);
}

static char *first_trusted_on_path(const char *built_with) {
  char *folders = format("%s:/usr/bin", getenv("PATH") ? getenv("PATH") : "");
  for (char *folder; (folder = strsep(&folders, ":"));) {
    char *home = folder[0] == '/' ? usable_home(format("%s/..", folder)) : NULL;
    if (is_trusted(home, built_with)) return home;
  }
  return NULL;
}

static char *first_installed(void) {
  for (size_t i = 0; i < SYSTEM_HOME_COUNT; i++) {
    glob_t found;
    if (glob(SYSTEM_HOMES[i], 0, NULL, &found) != 0) continue;
    for (size_t j = 0; j < found.gl_pathc; j++) {
      char *home = usable_home(found.gl_pathv[j]);
      if (is_trusted(home, NULL)) return home;
    }
  }
  return NULL;
}

char *find_java_home(const struct site *site) {
  char *chosen = format("%s/.plinth/java", site->home);
  struct stat link;
  if (lstat(chosen, &link) == 0) {
    char *home = usable_home(chosen);
    if (!home)
      fail("%s is not the home of Java 17 or later. Link it to one, or remove it.", chosen);
    return home;
  }
  char *bundled = usable_home(format("%s/runtime", site->distribution));
  if (bundled) return bundled;
  char *built_with = usable_home(read_start(format("%s/lib/built-with", site->distribution)));
  char *home = usable_home(getenv("JAVA_HOME"));
  if (is_trusted(home, built_with) || (home = first_trusted_on_path(built_with)) ||
      (home = built_with) || (home = first_installed())) {
    return home;
  }
  fail(
      "found no Java 17 or later in a place that commands cannot write. Install one with the "
      "system's package manager, or vouch for yours: ln -s \"$JAVA_HOME\" ~/.plinth/java");
}
