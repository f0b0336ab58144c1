// Reaching, starting and stopping the supervisors of a home. Call these in the run folder.
#ifndef PLINTH_SUPERVISORS_H
#define PLINTH_SUPERVISORS_H

#include "site.h"

// Connects to this client's supervisor, and starts it if need be.
int reach_supervisor(const struct site *site, bool *started);
// Ends the supervisors of every build and place, and waits until they are gone.
void stop_supervisors(const struct site *site);

#endif
