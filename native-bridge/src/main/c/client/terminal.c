#include "terminal.h"

#include <termios.h>
#include <unistd.h>

static enum terminal_mode current = AS_FOUND;
static int changed_terminal;
static struct termios found;

bool in_foreground(int terminal) {
  pid_t group = tcgetpgrp(terminal);
  return group <= 0 || group == getpgrp();
}

enum terminal_mode terminal_mode(void) { return current; }

void restore_terminal(void) {
  // In the background, the settings are the shell's again.
  if (current != AS_FOUND && in_foreground(changed_terminal)) {
    tcsetattr(changed_terminal, TCSANOW, &found);
  }
  current = AS_FOUND;
}

void set_terminal_mode(int terminal, enum terminal_mode mode) {
  if (mode == current) return;
  restore_terminal();
  if (mode == AS_FOUND || tcgetattr(terminal, &found) != 0) return;
  struct termios wanted = found;
  if (mode == WHOLE_LINES) {
    wanted.c_lflag |= ICANON | ECHO | ISIG;
    wanted.c_iflag |= ICRNL;
  } else {
    cfmakeraw(&wanted);
    wanted.c_cflag = found.c_cflag;
  }
  if (mode != RAW) wanted.c_oflag |= OPOST | ONLCR;
  changed_terminal = terminal;
  current = mode;
  tcsetattr(terminal, TCSANOW, &wanted);
}
