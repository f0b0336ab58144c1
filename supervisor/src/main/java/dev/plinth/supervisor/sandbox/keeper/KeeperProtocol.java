package dev.plinth.supervisor.sandbox.keeper;

import dev.plinth.bridge.linux.StepException;
import dev.plinth.bridge.linux.Syscall;
import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Message;
import java.io.IOException;

/** The message types of {@code keeper.h}. */
final class KeeperProtocol {
  static final int REQUEST_ISOLATE = 1;
  static final int REQUEST_SCRIPT = 2;
  static final int REQUEST_START = 3;
  static final int REQUEST_SIGNAL = 4;
  static final int REQUEST_KILL = 5;

  static final int REPLY_DONE = 1;
  static final int REPLY_NOT_EXECUTED = 3;
  static final int REPLY_ENDED = 4;
  static final int REPLY_SUSPENDED = 5;

  private static final int STEP_FORK = -1;
  private static final int STEP_ID_MAP = -2;
  private static final int STEP_PROCESS = -3;
  private static final int STEP_DIRECTORY = -4;

  private KeeperProtocol() {}

  /**
   * Waits for the reply to a request. A failure becomes an exception whose message completes
   * "cannot ...".
   */
  static Message awaitDone(Descriptor channel, SyscallBatch script, String forkPurpose)
      throws IOException {
    Message reply = Message.receive(channel);
    if (reply == null) {
      throw new IOException("reach the session's keeper: it has ended");
    }
    if (reply.type() == REPLY_DONE) {
      return reply;
    }
    if (reply.type() == REPLY_ENDED) {
      throw new IOException(forkPurpose + ": it was killed");
    }
    try (reply) {
      int step = (int) reply.takeNumber();
      String purpose =
          switch (step) {
            case STEP_FORK -> forkPurpose;
            case STEP_ID_MAP -> "map the user into a user namespace";
            case STEP_PROCESS -> "set up the command's streams and limits";
            case STEP_DIRECTORY -> "enter the working directory";
            default -> script.purposeOf(step);
          };
      int errno = (int) reply.takeNumber();
      if (step == STEP_PROCESS || step == STEP_DIRECTORY) {
        throw new ErrnoException(purpose, errno);
      }
      throw new StepException(purpose, step < 0 ? Syscall.CLONE : script.callOf(step), errno);
    }
  }
}
