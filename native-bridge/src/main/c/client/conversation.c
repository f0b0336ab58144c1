#include "conversation.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include "deadline.h"
#include "hook_streams.h"
#include "protocol.h"
#include "relay.h"
#include "support.h"
#include "terminal.h"
#include "wire.h"

static const int CAUGHT[] = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM, SIGUSR1,
                             SIGUSR2, SIGALRM, SIGTSTP, SIGWINCH};

static int supervisor;
static int person;
static int signal_pipe[2];
static bool forwarding;
static volatile sig_atomic_t interrupted_by_key;

// AS_FOUND while no dialogue is open.
static enum terminal_mode dialogue = AS_FOUND;
static bool dialogue_hung_up;

static void note_signal(int number, siginfo_t *origin, void *context) {
  (void)context;
  int saved = errno;
  if (number == SIGINT && origin->si_pid == 0 && origin->si_code != SI_USER)
    interrupted_by_key = true;
  write_all(signal_pipe[1], &(char){(char)number}, 1);
  errno = saved;
}

static void catch_signals(void) {
  if (pipe(signal_pipe) != 0) fail("cannot make a pipe: %s.", strerror(errno));
  struct sigaction action = {.sa_sigaction = note_signal, .sa_flags = SA_SIGINFO};
  bool alarm_is_free = release_alarm();
  for (size_t i = 0; i < sizeof CAUGHT / sizeof *CAUGHT; i++) {
    if (CAUGHT[i] == SIGALRM && !alarm_is_free) continue;
    struct sigaction before;
    // What the caller ignores, as nohup does, stays ignored.
    if (sigaction(CAUGHT[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN) {
      sigaction(CAUGHT[i], &action, NULL);
    }
  }
}

// Lets the signal do what it does to a process without handlers.
static void suffer(int number, pid_t target) {
  restore_terminal();
  struct sigaction before;
  sigaction(number, &(struct sigaction){.sa_handler = SIG_DFL}, &before);
  kill(target, number);
  sigaction(number, &before, NULL);
}

static void send_signal(int number, bool whole_group) {
  struct message message = {.type = SIGNAL};
  put_number(&message, number);
  put_number(&message, whole_group);
  send_message(supervisor, &message);
}

// Stops the client, or with 0 its whole job, and continues the command when that goes on.
static void suspend(pid_t target) {
  flush_relay();
  suffer(SIGTSTP, target);
  if (forwarding) send_signal(SIGCONT, true);
}

static void handle_signal(int number) {
  bool from_keys = number == SIGINT || number == SIGQUIT;
  if (number == SIGWINCH) {
    if (forwarding && !relay_is_active()) send_signal(number, true);
  } else if (number == SIGTSTP) {
    // The kernel would discard SIGTSTP for a command without a terminal.
    if (forwarding) send_signal(SIGSTOP, true);
    suspend(getpid());
  } else if (!forwarding) {
    suffer(number, getpid());
    _exit(128 + number);
  } else if (!from_keys || !signal_foreground_job(number)) {
    send_signal(number, from_keys || number == SIGHUP);
  }
}

static _Noreturn void finish(int status) {
  flush_hook_streams();
  restore_terminal();
  // A shell abandons its script after Ctrl-C only if the command died of the signal.
  if (status == 128 + SIGINT && interrupted_by_key && getsid(0) != getpid()) {
    suffer(SIGINT, getpid());
  }
  _exit(status);
}

static void send_done(bool succeeded) {
  struct winsize size = {0};
  ioctl(person, TIOCGWINSZ, &size);
  struct message message = {.type = DONE};
  put_number(&message, succeeded);
  put_number(&message, size.ws_col);
  put_number(&message, size.ws_row);
  send_message(supervisor, &message);
}

static bool begin_dialogue(bool single_keys) {
  if (person < 0 || !in_foreground(person)) return false;
  flush_relay();
  dialogue = single_keys ? SINGLE_KEYS : WHOLE_LINES;
  dialogue_hung_up = false;
  set_terminal_mode(person, dialogue);
  tcflush(person, TCIFLUSH);
  return true;
}

static void send_keys(void) {
  char keys[1024];
  ssize_t count = read(person, keys, sizeof keys);
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return;
  dialogue_hung_up = count <= 0;
  struct message message = {.type = dialogue_hung_up ? HUNG_UP : KEYS};
  if (count > 0) put_bytes(&message, keys, (size_t)count);
  send_message(supervisor, &message);
}

// It follows what the command has written, and starts new lines properly on a raw terminal too.
static void show_notice(char *text) {
  if (dialogue == AS_FOUND) flush_relay();
  const char *line_end = terminal_mode() == RAW ? "\r\n" : "\n";
  for (char *line; (line = strsep(&text, "\n"));) {
    write_all(STDERR_FILENO, line, strlen(line));
    if (text) write_all(STDERR_FILENO, line_end, strlen(line_end));
  }
}

static void handle_message(void) {
  struct message message;
  if (!receive_message(supervisor, &message)) {
    flush_relay();
    fail(
        "the supervisor ended unexpectedly, and any command with it. The next use starts a new "
        "one; diagnostics are in ~/.plinth/diagnostics.");
  }
  switch (message.type) {
    case EXIT:
      finish((int)take_number(&message));
    case PONG:
      note_sign_of_life();
      break;
    case FORWARD_SIGNALS:
      forwarding = true;
      break;
    case BEGIN_RELAY:
      if (message.fd_count == 1) begin_relay(message.fds[--message.fd_count], person);
      send_done(relay_is_active());
      break;
    case END_RELAY:
      end_relay();
      send_done(true);
      break;
    case SUSPENDED:
      suspend(0);
      break;
    case BEGIN_DIALOGUE:
      send_done(begin_dialogue(take_number(&message)));
      break;
    case SHOW: {
      size_t size;
      char *text = take_bytes(&message, &size);
      write_all(person, text, size);
      break;
    }
    case NOTICE:
      show_notice(take_string(&message));
      break;
    case END_DIALOGUE:
      dialogue = AS_FOUND;
      restore_terminal();
      send_done(true);
      break;
    default:
      fail("the supervisor sent an unknown message. Run 'plinth stop' and try again.");
  }
  discard_message(&message);
}

void converse(int connection, int controlling) {
  supervisor = connection;
  person = controlling;
  catch_signals();
  for (;;) {
    if (check_deadline()) send_message(supervisor, &(struct message){.type = PING});
    struct pollfd waits[7] = {{.fd = supervisor, .events = POLLIN},
                              {.fd = signal_pipe[0], .events = POLLIN},
                              {.fd = -1, .events = POLLIN},
                              {.fd = -1}};
    bool prompting = dialogue != AS_FOUND;
    bool relaying = !prompting && relay_is_active();
    if (relaying) prepare_relay(&waits[2]);
    if (prompting && !dialogue_hung_up && in_foreground(person)) {
      // Suspension has put the settings back.
      set_terminal_mode(person, dialogue);
      waits[2].fd = person;
    }
    prepare_hook_streams(&waits[4]);
    if (poll(waits, 7, prompting || relaying ? RELAY_TICK_MS : deadline_wait_ms()) < 0) continue;
    advance_hook_streams(&waits[4]);
    char number;
    // Messages come first: one of them may say that signals are the command's now.
    if (waits[0].revents) {
      handle_message();
    } else if (waits[1].revents && read(signal_pipe[0], &number, 1) == 1) {
      handle_signal(number);
    } else if (relaying) {
      if (advance_relay(&waits[2]))
        send_message(supervisor, &(struct message){.type = KEY_PRESSED});
    } else if (waits[2].revents) {
      send_keys();
    }
  }
}
