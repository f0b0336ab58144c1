package dev.plinth.supervisor.features;

/** Something that takes part in calls. One instance serves every session, from many threads. */
public interface CallFeature extends AutoCloseable {
  /**
   * Called once a command is approved and before it starts, so it must be quick.
   *
   * @throws dev.plinth.profiles.PlinthException to stop the call; nothing runs
   */
  void attach(CallSetup call);

  /** Called before the write tool changes a file. No process starts for such a call. */
  default void attachToWrite(CallContext call) {}

  /** The session has ended, and all its processes are gone. */
  default void sessionEnded(String sessionId) {}

  /** The supervisor is stopping. */
  @Override
  default void close() {}
}
