#include "deadline.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>
#include <unistd.h>

#include "supervisors.h"
#include "support.h"
#include "terminal.h"

// The supervisor answers a hook within 50 seconds, and installed hooks get 120 from their agents.
enum { HOOK_FIRST_LOOK_SECONDS = 3, MAX_SILENT_HOOK_SECONDS = 57, MAX_SILENT_RUN_SECONDS = 30 };
enum { EXIT_TIMED_OUT = 124, MAX_TIMEOUT_SECONDS = 100000000 };

static bool is_hook;
static char *output_file;
static time_t next_look;
// Counted in looks, so that the time that this client or the machine was suspended is left out.
static volatile sig_atomic_t silent_seconds;

static time_t now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec;
}

// The supervisor checks the text. This only says when to start looking.
static double seconds_in(const char *text) {
  double total = 0;
  for (char *unit;; text = unit + strspn(unit, " smhdSMHD")) {
    double amount = strtod(text, &unit);
    if (unit == text) return total > 0 && total < MAX_TIMEOUT_SECONDS ? total : 0;
    unit += *unit == ' ';
    total += amount * (strncasecmp(unit, "ms", 2) == 0  ? 0.001
                       : strncasecmp(unit, "m", 1) == 0 ? 60
                       : strncasecmp(unit, "h", 1) == 0 ? 3600
                       : strncasecmp(unit, "d", 1) == 0 ? 86400
                                                        : 1);
  }
}

static double timeout_in(char **words) {
  for (; *words && strcmp(*words, "--") != 0; words++) {
    if (strncmp(*words, "--timeout=", 10) == 0) return seconds_in(*words + 10);
    if (strcmp(*words, "--timeout") == 0 && words[1]) return seconds_in(words[1]);
  }
  return 0;
}

// Runs in a signal handler.
static void look(void) {
  pid_t supervisor = supervisor_writing(output_file);
  int most = is_hook ? MAX_SILENT_HOOK_SECONDS : MAX_SILENT_RUN_SECONDS;
  bool stopped = is_stopped(supervisor);
  if (!stopped && ++silent_seconds <= most) return;
  const char *message =
      is_hook ? "plinth: the supervisor is stopped or stuck, so the call is blocked. The person "
                "can end it with 'plinth stop', and the next call starts a new one.\n"
              : "plinth: timed out, and the supervisor is stopped or stuck. If the command still "
                "runs, 'plinth stop' ends it.\n";
  restore_terminal();
  write_all(STDERR_FILENO, message, strlen(message));
  if (is_hook) _exit(EXIT_BLOCKED);
  // Only the supervisor can end the command. It must find this client gone, and so start nothing.
  hang_up();
  if (supervisor > 0) kill(supervisor, SIGCONT);
  _exit(EXIT_TIMED_OUT);
}

static void on_alarm(int number) {
  (void)number;
  int saved = errno;
  look();
  alarm(1);
  errno = saved;
}

void start_deadline(const struct site *site, char **arguments) {
  if (!*arguments) return;
  is_hook = strcmp(*arguments, "hook") == 0;
  double timeout = strcmp(*arguments, "run") == 0 ? timeout_in(arguments) : 0;
  if (!is_hook && timeout == 0) return;
  unsigned seconds = is_hook ? HOOK_FIRST_LOOK_SECONDS : (unsigned)timeout + 2;
  output_file = format("%s/%s.out", site->run_folder, site->socket_name);
  next_look = now() + seconds;
  struct sigaction action = {.sa_handler = on_alarm, .sa_flags = SA_RESTART};
  sigaction(SIGALRM, &action, NULL);
  sigset_t alarms;
  sigemptyset(&alarms);
  sigaddset(&alarms, SIGALRM);
  sigprocmask(SIG_UNBLOCK, &alarms, NULL);
  alarm(seconds);
}

bool release_alarm(void) {
  if (output_file && !is_hook) alarm(0);
  return !is_hook;
}

int deadline_wait_ms(void) { return output_file && !is_hook ? 1000 : -1; }

bool check_deadline(void) {
  if (!output_file || is_hook || now() < next_look) return false;
  next_look = now() + 1;
  look();
  return true;
}

void note_sign_of_life(void) { silent_seconds = 0; }
