// Reaching, starting and stopping the supervisors of a home. Call these in the run folder.
#ifndef PLINTH_SUPERVISORS_H
#define PLINTH_SUPERVISORS_H

#include <sys/types.h>

#include "site.h"

// Connects to this client's supervisor, and starts it if need be.
int reach_supervisor(const struct site *site, bool *started);
// Ends the supervisors of every build and place, and waits until they are gone.
void stop_supervisors(const struct site *site);

// A signal handler may call the rest, from any folder.

// The live supervisor whose own messages go to this file, or 0.
pid_t supervisor_writing(const char *output_file);
// Whether a signal has stopped the process. Only Linux tells.
bool is_stopped(pid_t process);
// Breaks off the connection that reach_supervisor() made.
void hang_up(void);

#endif
