#ifndef PLINTH_UMASK_H
#define PLINTH_UMASK_H

#include <sys/types.h>

// The process's umask, where possible without setting it: once any process of a command has set
// one, the broker must look it up for each new file.
mode_t current_umask(void);

#endif
