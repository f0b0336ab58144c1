// Which supervisor is this client's, and where its files are.
#ifndef PLINTH_SITE_H
#define PLINTH_SITE_H

#include <stdbool.h>

// A socket is named PLACE-BUILD.sock. PLACE stands for the user, the namespaces and the
// restrictions that a supervisor would inherit, and BUILD for the distribution.
enum { PLACE_LENGTH = 16 };

struct site {
  char *home;
  char *distribution;
  char *build;
  char *run_folder;
  char *socket_name;
};

struct site locate_site(void);
// Makes the folder of sockets the working directory, since its path may not fit a socket address.
// False if it is missing and `create` is not set.
bool enter_run_folder(const struct site *site, bool create);
// Fails because of errno, met while doing something in the nest.
_Noreturn void fail_in_nest(const struct site *site, const char *action);
// These take a name in the working directory, and return -1 with errno set on failure.
int connect_to(const char *name);
int listen_at(const char *name);

// Reaches the supervisor from inside `plinth agent`, where the broker answers the name.
int connect_to_channel(void);

#endif
