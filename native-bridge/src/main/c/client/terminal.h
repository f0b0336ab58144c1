// The settings of the person's terminal. Whatever changes them goes through here, so that every way
// out of the client can put them back.
#ifndef PLINTH_TERMINAL_H
#define PLINTH_TERMINAL_H

#include <stdbool.h>

enum terminal_mode {
  AS_FOUND,
  RAW,          // Every byte passes untouched, both ways.
  SINGLE_KEYS,  // Input is raw; output is processed as usual.
  WHOLE_LINES,  // Echo and line editing, whatever was found.
};

// True also of a terminal that is not the controlling one, where job control does not apply.
bool in_foreground(int terminal);
void set_terminal_mode(int terminal, enum terminal_mode mode);
enum terminal_mode terminal_mode(void);
void restore_terminal(void);

#endif
