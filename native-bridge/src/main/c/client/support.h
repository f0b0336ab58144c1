// Small services for the rest of the client. It lives briefly, so its strings are never freed.
#ifndef PLINTH_SUPPORT_H
#define PLINTH_SUPPORT_H

#include <stddef.h>
#include <stdint.h>

// The second is the only failure of a hook that every agent takes for a block.
enum { EXIT_PLINTH_FAILED = 125, EXIT_BLOCKED = 2 };

extern int failure_status;

// Restores the terminal, prints "plinth: " and the message, and exits with failure_status.
_Noreturn void fail(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
char *format(const char *pattern, ...) __attribute__((format(printf, 1, 2)));
// Waits even on a non-blocking descriptor, and gives up on any other error.
void write_all(int fd, const char *bytes, size_t size);
// The first 32 KiB of a file, or "" if it cannot be read.
char *read_start(const char *path);
// For naming things, not for security.
uint64_t hash_text(const char *text);
// Text that changes whenever the file is replaced, or NULL if it is missing.
char *file_identity(const char *path);

#endif
