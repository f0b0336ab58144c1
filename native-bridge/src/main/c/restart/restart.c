// Preloaded into commands on kernels that cannot restart a trapped syscall themselves.
//
// A signal that arrives before the broker has received a call fails it with EINTR, which no program
// expects of mkdir or chmod. Nothing has happened by then, so the call is made again. The library
// is no part of the boundary: without it, a program only sees the EINTR.
//
// It is linked to no particular libc, so that glibc and musl can both load it. Every argument is
// passed on as a register, which lets one wrapper serve all signatures.
#include <errno.h>
#include <linux/fcntl.h>
#include <linux/magic.h>
#include <linux/stat.h>
#include <stdarg.h>
#include <stddef.h>
#include <sys/syscall.h>

#define RTLD_NEXT ((void *)-1)
#define PLACEHOLDER_LENGTH 6

typedef long (*function)(long, ...);

extern void *dlsym(void *handle, const char *name);
extern char *dlerror(void);
extern long syscall(long number, ...);

// Each row: the function, what it returns, and what must hold for it to be called again.
#define CALLS(X)                                           \
  X(open, int, !awaits_fifo(AT_FDCWD, a, b))               \
  X(open64, int, !awaits_fifo(AT_FDCWD, a, b))             \
  X(__open_2, int, !awaits_fifo(AT_FDCWD, a, b))           \
  X(__open64_2, int, !awaits_fifo(AT_FDCWD, a, b))         \
  X(openat, int, !awaits_fifo(a, b, c))                    \
  X(openat64, int, !awaits_fifo(a, b, c))                  \
  X(__openat_2, int, !awaits_fifo(a, b, c))                \
  X(__openat64_2, int, !awaits_fifo(a, b, c))              \
  X(creat, int, !awaits_fifo(AT_FDCWD, a, O_WRONLY))       \
  X(creat64, int, !awaits_fifo(AT_FDCWD, a, O_WRONLY))     \
  X(fopen, pointer, !awaits_fifo(AT_FDCWD, a, O_RDONLY))   \
  X(fopen64, pointer, !awaits_fifo(AT_FDCWD, a, O_RDONLY)) \
  X(mkstemp, int, reset_template(a, 0))                    \
  X(mkstemp64, int, reset_template(a, 0))                  \
  X(mkostemp, int, reset_template(a, 0))                   \
  X(mkostemp64, int, reset_template(a, 0))                 \
  X(mkstemps, int, reset_template(a, b))                   \
  X(mkstemps64, int, reset_template(a, b))                 \
  X(mkostemps, int, reset_template(a, b))                  \
  X(mkostemps64, int, reset_template(a, b))                \
  X(mkdtemp, pointer, reset_template(a, 0))                \
  X(tmpfile, pointer, 1)                                   \
  X(tmpfile64, pointer, 1)                                 \
  X(shm_open, int, 1)                                      \
  X(shm_unlink, int, 1)                                    \
  X(sem_open, pointer, 1)                                  \
  X(sem_unlink, int, 1)                                    \
  X(mkdir, int, 1)                                         \
  X(mkdirat, int, 1)                                       \
  X(mknod, int, 1)                                         \
  X(mknodat, int, 1)                                       \
  X(mkfifo, int, 1)                                        \
  X(mkfifoat, int, 1)                                      \
  X(remove, int, 1)                                        \
  X(rmdir, int, 1)                                         \
  X(unlink, int, 1)                                        \
  X(unlinkat, int, 1)                                      \
  X(link, int, 1)                                          \
  X(linkat, int, 1)                                        \
  X(symlink, int, 1)                                       \
  X(symlinkat, int, 1)                                     \
  X(rename, int, 1)                                        \
  X(renameat, int, 1)                                      \
  X(renameat2, int, 1)                                     \
  X(truncate, int, 1)                                      \
  X(truncate64, int, 1)                                    \
  X(chmod, int, 1)                                         \
  X(lchmod, int, 1)                                        \
  X(fchmod, int, 1)                                        \
  X(fchmodat, int, 1)                                      \
  X(chown, int, 1)                                         \
  X(lchown, int, 1)                                        \
  X(fchown, int, 1)                                        \
  X(fchownat, int, 1)                                      \
  X(utime, int, 1)                                         \
  X(utimes, int, 1)                                        \
  X(lutimes, int, 1)                                       \
  X(futimes, int, 1)                                       \
  X(futimesat, int, 1)                                     \
  X(futimens, int, 1)                                      \
  X(utimensat, int, 1)                                     \
  X(setxattr, int, 1)                                      \
  X(lsetxattr, int, 1)                                     \
  X(fsetxattr, int, 1)                                     \
  X(removexattr, int, 1)                                   \
  X(lremovexattr, int, 1)                                  \
  X(fremovexattr, int, 1)                                  \
  X(umask, mask, 1)                                        \
  X(socket, int, 1)                                        \
  X(bind, int, 1)                                          \
  X(listen, int, 1)                                        \
  X(connect, int, 1)                                       \
  X(execv, int, 1)                                         \
  X(execve, int, 1)                                        \
  X(execvp, int, 1)                                        \
  X(execvpe, int, 1)                                       \
  X(fexecve, int, 1)                                       \
  X(kill, int, 1)                                          \
  X(killpg, int, 1)                                        \
  X(raise, int, 1)                                         \
  X(sigqueue, int, 1)                                      \
  X(setpriority, int, 1)                                   \
  X(sched_setaffinity, int, 1)                             \
  X(shmget, int, 1)                                        \
  X(shmctl, int, 1)                                        \
  X(semget, int, 1)                                        \
  X(semctl, int, 1)

#define INTERRUPTED_int(result) ((int)(result) == -1 && errno == EINTR)
#define INTERRUPTED_pointer(result) ((result) == 0 && errno == EINTR)
// umask cannot fail, so glibc hands on the kernel's negative number as it is.
#define INTERRUPTED_mask(result) ((int)(result) == -EINTR || INTERRUPTED_int(result))
#define FAILURE_int -1
#define FAILURE_pointer 0
#define FAILURE_mask -1

// Such an open really waits for the other end, so a signal must be able to end it.
static int awaits_fifo(long directory, long path, long flags) {
  struct statx file;
  if ((flags & (O_NONBLOCK | O_RDWR | O_EXCL)) != 0 ||
      syscall(SYS_statx, directory, path, 0L, (long)STATX_TYPE, &file) != 0 ||
      (file.stx_mode & 0170000) != 0010000) {
    return 0;
  }
  // A pipe that is reached as /dev/stdout has both ends already. This is a struct statfs.
  long filesystem[16];
  return syscall(SYS_statfs, path, filesystem) != 0 || filesystem[0] != PIPEFS_MAGIC;
}

// The failed call has left its random letters in the name.
static int reset_template(long name, long suffix_length) {
  volatile char *end = (char *)name;
  while (*end != 0) end++;
  for (int i = 1; i <= PLACEHOLDER_LENGTH; i++) end[-(int)suffix_length - i] = 'X';
  return 1;
}

#define WRAP(name, kind, may_repeat)                                          \
  static function next_##name;                                                \
  long name(long a, long b, long c, long d, long e) {                         \
    int before = errno;                                                       \
    if (next_##name == NULL) next_##name = (function)dlsym(RTLD_NEXT, #name); \
    if (next_##name == NULL) {                                                \
      errno = ENOSYS;                                                         \
      return FAILURE_##kind;                                                  \
    }                                                                         \
    for (;;) {                                                                \
      errno = before;                                                         \
      long result = next_##name(a, b, c, d, e);                               \
      if (!INTERRUPTED_##kind(result)) return result;                         \
      if (!(may_repeat)) {                                                    \
        errno = EINTR;                                                        \
        return result;                                                        \
      }                                                                       \
    }                                                                         \
  }
CALLS(WRAP)

// libc's own versions of these would go past the wrappers above.
#define WRAP_LISTED(name, by_array, environment)                                 \
  long name(long path, char *first, ...) {                                       \
    va_list rest;                                                                \
    size_t count = 0;                                                            \
    va_start(rest, first);                                                       \
    for (char *word = first; word != NULL; word = va_arg(rest, char *)) count++; \
    va_end(rest);                                                                \
    char *words[count + 1];                                                      \
    words[0] = first;                                                            \
    va_start(rest, first);                                                       \
    for (size_t i = 1; i <= count; i++) words[i] = va_arg(rest, char *);         \
    long third = environment;                                                    \
    va_end(rest);                                                                \
    return by_array(path, (long)words, third, 0, 0);                             \
  }
WRAP_LISTED(execl, execv, 0)
WRAP_LISTED(execlp, execvp, 0)
WRAP_LISTED(execle, execve, va_arg(rest, long))

// Ahead of need, since dlsym is not safe in a signal handler or after a fork.
__attribute__((constructor)) static void find_originals(void) {
  int before = errno;
#define FIND(name, kind, may_repeat) next_##name = (function)dlsym(RTLD_NEXT, #name);
  CALLS(FIND)
  dlerror();
  errno = before;
}

// AddressSanitizer refuses to start behind another library, in case that one replaces malloc.
const char *__asan_default_options(void) { return "verify_asan_link_order=0"; }
