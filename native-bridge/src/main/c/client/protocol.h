// The messages between client and supervisor, with their fields. ClientProtocol.java is the other
// end.
#ifndef PLINTH_PROTOCOL_H
#define PLINTH_PROTOCOL_H

enum {
  // Different builds exchange these three, so they never change.
  STOP = 1,    // The connection ends when the supervisor is gone.
  RETIRE = 2,  // End unless that would lose something. The answer is BUSY or none.
  BUSY = 3,

  // From the client.
  INVOKE = 10,       // argv, environment, cwd, umask, three stream kinds, terminal id; the streams
  SIGNAL = 11,       // number, whether to the whole group
  KEYS = 12,         // bytes typed in a dialogue
  HUNG_UP = 13,      // The dialogue's input has ended.
  DONE = 14,         // success, columns, rows: the answer to each BEGIN_ and END_
  PING = 15,         // The answer is PONG.
  KEY_PRESSED = 16,  // The person has pressed a key on the terminal being relayed.

  // From the supervisor.
  ACCEPTED = 20,  // Until this, nothing has run and the client may try again.
  REFUSED = 21,   // reason
  EXIT = 22,      // status
  FORWARD_SIGNALS = 23,
  BEGIN_RELAY = 24,  // the master of the command's pty
  END_RELAY = 25,
  SUSPENDED = 26,       // The command has stopped itself, as an editor does on Ctrl-Z.
  BEGIN_DIALOGUE = 27,  // whether to deliver single keys
  SHOW = 28,            // text
  END_DIALOGUE = 29,
  NOTICE = 30,  // text for standard error, when that is the terminal being relayed
  PONG = 31,
};

#endif
