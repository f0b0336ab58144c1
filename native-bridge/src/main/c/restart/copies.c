// The broker serves a settings file as a copy without its secrets. cp and install skip a file whose
// inode is not the one that stat gave, so fstat reports the inode that the copy's name holds.
#include <asm/stat.h>
#include <errno.h>
#include <linux/fcntl.h>
#include <stddef.h>
#include <sys/syscall.h>

#define RTLD_NEXT ((void *)-1)

typedef int (*function)(int, struct stat *);

extern void *dlsym(void *handle, const char *name);
extern char *dlerror(void);
extern long syscall(long number, ...);

static function next_fstat;

// Reads a decimal number and the character after it.
static unsigned long take_number(const char **text) {
  unsigned long number = 0;
  for (; **text >= '0' && **text <= '9'; ++*text) number = number * 10 + (unsigned)(**text - '0');
  if (**text != 0) ++*text;
  return number;
}

// ReadCheck.java names a copy "plinth-filtered DEVICE INODE".
static void show_original(int descriptor, struct stat *file) {
  char link[32] = "/proc/self/fd/";
  int end = sizeof "/proc/self/fd/" - 1;
  for (int rest = descriptor; rest >= 10; rest /= 10) end++;
  for (int rest = descriptor; link[end] == 0; rest /= 10) link[end--] = (char)('0' + rest % 10);

  char name[96];
  long length = syscall(SYS_readlinkat, (long)AT_FDCWD, link, name, sizeof name - 1);
  name[length < 0 ? 0 : length] = 0;
  const char *at = name;
  for (const char *prefix = "/memfd:plinth-filtered "; *prefix != 0; prefix++) {
    if (*at++ != *prefix) return;
  }
  file->st_dev = take_number(&at);
  file->st_ino = take_number(&at);
}

int fstat(int descriptor, struct stat *file) {
  int result =
      next_fstat != NULL ? next_fstat(descriptor, file) : (int)syscall(SYS_fstat, descriptor, file);
  if (result == 0 && file->st_nlink == 0) {
    int before = errno;
    show_original(descriptor, file);
    errno = before;
  }
  return result;
}

int fstat64(int descriptor, struct stat *file) __attribute__((alias("fstat")));

__attribute__((constructor)) static void find_fstat(void) {
  int before = errno;
  next_fstat = (function)dlsym(RTLD_NEXT, "fstat");
  dlerror();
  errno = before;
}
