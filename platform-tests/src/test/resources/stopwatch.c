// stopwatch COUNT PROGRAM [ARGUMENT...]
// Runs the program COUNT times, then prints the nanoseconds of each run as the last line of
// standard error. A JVM's own way of starting a process would add more than `true` takes.
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>

extern char **environ;

static long long now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv) {
  int count = argc > 2 ? atoi(argv[1]) : 0;
  if (count < 1) {
    return 2;
  }
  long long times[count];
  for (int run = 0; run < count; run++) {
    pid_t child;
    int status;
    long long start = now();
    int error = posix_spawnp(&child, argv[2], NULL, NULL, argv + 2, environ);
    if (error != 0) {
      fprintf(stderr, "%s: %s\n", argv[2], strerror(error));
      return 127;
    }
    if (waitpid(child, &status, 0) != child || status != 0) {
      return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    }
    times[run] = now() - start;
  }
  fputc('\n', stderr);
  for (int run = 0; run < count; run++) {
    fprintf(stderr, "%lld ", times[run]);
  }
  return 0;
}
