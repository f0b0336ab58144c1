#include "relay.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <time.h>
#include <unistd.h>

#include "support.h"
#include "terminal.h"

// A job that is left in the background could write for ever, so a flush has a bound.
enum { LINE_BYTES = 4096, OUTPUT_BYTES = 16384, FLUSH_ROUNDS = 64 };
enum { KEY_PAUSE_MS = 100 };

static const tcflag_t MODE_FLAGS = ICANON | ECHO | ISIG;

static int pty = -1;
static int keyboard;
static int screen;
static bool keyboard_ended;
static bool stdin_is_terminal;
static bool stdout_is_terminal;
static tcflag_t first_mode;
static bool command_took_over;
static struct winsize size;

// Typed, and not yet taken by the pty.
static char typed[LINE_BYTES + 1];
static size_t typed_size;

// The terminal has shown this line already, so the pty's echo of it is dropped.
static char echo[LINE_BYTES + 2];
static size_t echo_size;

static bool has_local_flag(int terminal, tcflag_t flag) {
  struct termios settings;
  return tcgetattr(terminal, &settings) == 0 && (settings.c_lflag & flag);
}

static void copy_size(void) {
  struct winsize now;
  if (ioctl(screen, TIOCGWINSZ, &now) == 0 && memcmp(&now, &size, sizeof now) != 0) {
    size = now;
    ioctl(pty, TIOCSWINSZ, &size);
  }
}

static void follow_mode(void) {
  struct termios settings;
  if (tcgetattr(pty, &settings) == 0 && (settings.c_lflag & MODE_FLAGS) != first_mode) {
    command_took_over = true;
  }
  set_terminal_mode(keyboard, command_took_over && in_foreground(keyboard) ? RAW : AS_FOUND);
}

void begin_relay(int master, int controlling) {
  pty = master;
  fcntl(pty, F_SETFL, O_NONBLOCK);
  stdin_is_terminal = isatty(STDIN_FILENO);
  stdout_is_terminal = isatty(STDOUT_FILENO);
  int spare = controlling >= 0 ? controlling : STDIN_FILENO;
  screen = stdout_is_terminal ? STDOUT_FILENO : isatty(STDERR_FILENO) ? STDERR_FILENO : spare;
  keyboard = stdin_is_terminal ? STDIN_FILENO : controlling >= 0 ? controlling : screen;
  struct termios settings = {0};
  // Behind a shell's prompt or beside a pager, the settings are that program's own.
  bool shared = !in_foreground(keyboard) || !stdout_is_terminal;
  if (tcgetattr(keyboard, &settings) == 0 && (!shared || (settings.c_lflag & ICANON))) {
    tcsetattr(pty, TCSANOW, &settings);
  }
  tcgetattr(pty, &settings);
  first_mode = settings.c_lflag & MODE_FLAGS;
  keyboard_ended = command_took_over = false;
  typed_size = echo_size = 0;
  size = (struct winsize){0};
  copy_size();
}

bool relay_is_active(void) { return pty >= 0; }

static size_t drop_echo(char *bytes, size_t count) {
  char *start = echo_size > 0 ? memmem(bytes, count, echo, echo_size) : NULL;
  if (!start) return count;
  count -= echo_size;
  memmove(start, start + echo_size, count - (size_t)(start - bytes));
  echo_size = 0;
  return count;
}

// The pty has put a carriage return before each line feed, and the terminal is about to.
static size_t drop_returns(char *bytes, size_t count) {
  struct termios settings;
  if (tcgetattr(screen, &settings) != 0 || (~settings.c_oflag & (OPOST | ONLCR))) return count;
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (bytes[i] != '\r' || i + 1 == count || bytes[i + 1] != '\n') bytes[kept++] = bytes[i];
  }
  return kept;
}

static bool copy_output(void) {
  char bytes[OUTPUT_BYTES + 1];
  ssize_t count = read(pty, bytes, OUTPUT_BYTES);
  if (count <= 0) return false;
  if (bytes[count - 1] == '\r' && read(pty, bytes + count, 1) == 1) count++;
  // A password prompt must not show while the terminal still echoes.
  follow_mode();
  write_all(screen, bytes, drop_returns(bytes, drop_echo(bytes, (size_t)count)));
  return true;
}

void flush_relay(void) {
  for (int round = 0; pty >= 0 && round < FLUSH_ROUNDS && copy_output(); round++) continue;
}

void end_relay(void) {
  flush_relay();
  restore_terminal();
  close(pty);
  pty = -1;
}

static bool may_read_keyboard(void) {
  if (keyboard_ended || typed_size > 0 || !in_foreground(keyboard)) return false;
  if (command_took_over) return true;
  // If line mode is off and the output leads elsewhere, a pager down the pipe wants the keys.
  return stdin_is_terminal && (stdout_is_terminal || has_local_flag(keyboard, ICANON));
}

// The terminal has edited and echoed a line, which ended with a line feed or the end-of-file key.
static void accept_line(void) {
  struct termios settings;
  if (tcgetattr(pty, &settings) != 0) return;
  bool whole = typed_size > 0 && typed[typed_size - 1] == '\n';
  if (settings.c_lflag & ECHO) {
    echo_size = typed_size - whole;
    memcpy(echo, typed, echo_size);
    if (whole && !(~settings.c_oflag & (OPOST | ONLCR))) echo[echo_size++] = '\r';
    if (whole) echo[echo_size++] = '\n';
  }
  if (!whole) typed[typed_size++] = (char)settings.c_cc[VEOF];
}

static void read_keyboard(short events) {
  bool by_lines = has_local_flag(keyboard, ICANON);
  ssize_t count = read(keyboard, typed, LINE_BYTES);
  if (count < 0 || (count == 0 && (events & POLLHUP))) {
    keyboard_ended = count == 0 || (errno != EINTR && errno != EAGAIN);
    return;
  }
  typed_size = (size_t)count;
  if (by_lines) accept_line();
}

void prepare_relay(struct pollfd waits[2]) {
  follow_mode();
  copy_size();
  waits[0] = (struct pollfd){.fd = pty, .events = typed_size > 0 ? POLLIN | POLLOUT : POLLIN};
  // Pasted lines wait for the echo of the one before, for a tick at most.
  waits[1] = (struct pollfd){.fd = echo_size == 0 && may_read_keyboard() ? keyboard : -1,
                             .events = POLLIN};
}

// A command can make the terminal send replies, and can have them cut anywhere. But they come in a
// stream, and none ends in one of these bytes. To be called for each read of the keyboard.
static bool is_confirming_key(void) {
  static long long last_ms;
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  long long now_ms = time.tv_sec * 1000LL + time.tv_nsec / 1000000;
  bool after_pause = now_ms - last_ms >= KEY_PAUSE_MS;
  last_ms = now_ms;
  return after_pause && typed_size == 1 && memchr("\r\n1", typed[0], 3) &&
         poll(&(struct pollfd){.fd = keyboard, .events = POLLIN}, 1, 0) == 0;
}

bool advance_relay(const struct pollfd waits[2]) {
  bool pressed = false;
  if (waits[0].revents & POLLIN) copy_output();
  if (waits[0].revents & POLLOUT) {
    ssize_t count = write(pty, typed, typed_size);
    if (count > 0) memmove(typed, typed + count, typed_size -= (size_t)count);
  } else if (typed_size == 0) {
    echo_size = 0;
  }
  if (waits[1].revents) {
    follow_mode();
    // A change of mode may have taken away what was ready.
    struct pollfd again = waits[1];
    if (may_read_keyboard() && poll(&again, 1, 0) > 0) {
      read_keyboard(again.revents);
      pressed = typed_size > 0 && is_confirming_key();
    }
  }
  return pressed;
}

bool signal_foreground_job(int number) {
  return pty >= 0 && tcgetpgrp(pty) > 0 && ioctl(pty, TIOCSIG, number) == 0;
}
