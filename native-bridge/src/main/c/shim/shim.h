#ifndef PLINTH_SHIM_H
#define PLINTH_SHIM_H

// Prints the failed step with errno, and exits with Plinth's own failure status.
_Noreturn void fail(const char *step);

// A connection to the git gate of the command that this process belongs to.
int connect_to_gate(void);

// Joins standard input and output to a loopback port. A greeting that is not empty is an HTTP
// CONNECT request, whose answer is consumed first.
_Noreturn void tunnel(int port, const char *greeting);

#endif
