// The keeper holds one session. It forks a minder for each command, and the minder forks the
// command. It decides nothing: Keeper.java sends every step.
#ifndef PLINTH_KEEPER_H
#define PLINTH_KEEPER_H

#include <stdbool.h>
#include <stddef.h>
#include <sys/types.h>

#include "wire.h"

enum request { REQUEST_ISOLATE = 1, REQUEST_SCRIPT, REQUEST_START, REQUEST_SIGNAL, REQUEST_KILL };
enum reply { REPLY_DONE = 1, REPLY_FAILED, REPLY_NOT_EXECUTED, REPLY_ENDED, REPLY_SUSPENDED };

// Where a failure was not in a script, one of these stands for the step's index.
enum fixed_step { STEP_FORK = -1, STEP_ID_MAP = -2, STEP_PROCESS = -3, STEP_DIRECTORY = -4 };

// keeper.c
void report_failure(int channel, int64_t step);
// Waits until the channel has input (true) or a child has changed state (false).
bool await_input_or_child(int channel);

// minder.c: runs the command of a START request, and exits when its whole tree has ended. The
// request holds a channel for reports and orders, one that brings the command, and any terminal.
_Noreturn void mind_command(struct message *request);

// One file for each system holds the rest.
void close_descriptors_from(int lowest);
// Makes orphaned descendants children of this process, as far as the system can.
void adopt_orphans(void);
// Kills each child that is not spared, with what it can reach of that child's descendants.
// Returns how many children it found.
size_t kill_children(const pid_t *spared, size_t spared_count);
// Goes on in a child that has new namespaces. The caller stays behind and exits with that child.
void isolate(int channel, struct message *request);
// Applies the request's steps, and adds the descriptors that they keep to the reply.
// Reports the first failure on the channel and returns false.
bool run_script(int channel, struct message *request, struct message *reply);

// darwin.c, for the start-up probe: clones a folder, and prints "read" if it can read the
// arguments and variables of a process and "refused" if not.
int try_leaks(pid_t process, const char *folder, const char *clone);

#endif
