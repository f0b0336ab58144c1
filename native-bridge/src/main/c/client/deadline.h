// Ends a client whose supervisor is stuck, where somebody counts on an end: a hook, whose agent
// would give up and run the call, and a run with --timeout.
#ifndef PLINTH_DEADLINE_H
#define PLINTH_DEADLINE_H

#include <stdbool.h>

#include "site.h"

// Starts the clock, if these arguments call for one. It uses SIGALRM.
void start_deadline(const struct site *site, char **arguments);
// Leaves SIGALRM to the conversation, which must then poll for at most deadline_wait_ms() and call
// check_deadline(). False for a hook, whose clock must also interrupt a blocked call.
bool release_alarm(void);
int deadline_wait_ms(void);
// Exits if the supervisor is stuck. True if it is time to ask it for a sign of life.
bool check_deadline(void);
void note_sign_of_life(void);

#endif
