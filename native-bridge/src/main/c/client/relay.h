// Copies between the person's terminal and the command's pty.
//
// The terminal is left as it is until the command changes its pty's mode; from then on it is raw.
// So an ordinary command can run beside a pager or its own siblings, and Ctrl-C reaches the script
// that started it, while an editor gets every key.
#ifndef PLINTH_RELAY_H
#define PLINTH_RELAY_H

#include <poll.h>
#include <stdbool.h>

// No event tells of a change to the pty's mode or of a return to the foreground.
enum { RELAY_TICK_MS = 25 };

// Takes over the master. `controlling` is the controlling terminal, or -1.
void begin_relay(int master, int controlling);
// Passes on the last output and restores the terminal.
void end_relay(void);
bool relay_is_active(void);
// Passes on what the command has written so far.
void flush_relay(void);
// Brings mode and size up to date, and says what to wait for.
void prepare_relay(struct pollfd waits[2]);
// True if the person has just pressed Enter or 1, which the pty has not been given yet.
bool advance_relay(const struct pollfd waits[2]);
// Signals the pty's foreground job, as a key would. False if there is none.
bool signal_foreground_job(int number);

#endif
