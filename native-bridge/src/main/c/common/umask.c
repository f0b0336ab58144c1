#include "umask.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

mode_t current_umask(void) {
#ifdef __linux__
  // The line comes second, after a name in which the kernel escapes newlines.
  static const char label[] = "\nUmask:\t";
  char status[256] = "";
  int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
  if (file >= 0) {
    const char *line = read(file, status, sizeof status - 1) > 0 ? strstr(status, label) : NULL;
    close(file);
    if (line) return (mode_t)strtol(line + strlen(label), NULL, 8);
  }
#endif
  mode_t mask = umask(0);
  umask(mask);
  return mask;
}
