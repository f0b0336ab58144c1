package dev.plinth.supervisor.daemon.unix;

/** The types of message between client and supervisor. {@code client/protocol.h} has the fields. */
final class ClientProtocol {
  static final int STOP = 1;
  static final int RETIRE = 2;
  static final int BUSY = 3;

  static final int INVOKE = 10;
  static final int SIGNAL = 11;
  static final int KEYS = 12;
  static final int HUNG_UP = 13;
  static final int DONE = 14;
  static final int PING = 15;
  static final int KEY_PRESSED = 16;

  static final int ACCEPTED = 20;
  static final int REFUSED = 21;
  static final int EXIT = 22;
  static final int FORWARD_SIGNALS = 23;
  static final int BEGIN_RELAY = 24;
  static final int END_RELAY = 25;
  static final int SUSPENDED = 26;
  static final int BEGIN_DIALOGUE = 27;
  static final int SHOW = 28;
  static final int END_DIALOGUE = 29;
  static final int NOTICE = 30;
  static final int PONG = 31;

  private ClientProtocol() {}
}
