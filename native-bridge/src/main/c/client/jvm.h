// Choosing and starting the supervisor's JVM.
#ifndef PLINTH_JVM_H
#define PLINTH_JVM_H

#include "site.h"

// The home of a Java 17 or later that no contained command can have planted. Fails without one.
char *find_java_home(const struct site *site);
// Starts a supervisor that takes over the listener. Call it in the run folder, with the lock held.
void start_supervisor(const struct site *site, const char *java_home, int listener);

// What the JVM of a supervisor that has ended printed. Empty if it printed no error.
const char *supervisor_complaint(const struct site *site);

#endif
