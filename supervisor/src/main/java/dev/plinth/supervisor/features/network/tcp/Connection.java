package dev.plinth.supervisor.features.network.tcp;

import dev.plinth.supervisor.base.Background;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/** A connection. One thread may read while another writes, and any thread may close it. */
public interface Connection extends AutoCloseable {
  int BUFFER_BYTES = 64 * 1024;

  /** Waits for some bytes and returns their count, or zero at the end. */
  int read(byte[] buffer) throws IOException;

  default int read(ByteBuffer buffer) throws IOException {
    byte[] bytes = new byte[Math.min(buffer.remaining(), BUFFER_BYTES)];
    int count = read(bytes);
    buffer.put(bytes, 0, count);
    return count;
  }

  void write(byte[] bytes) throws IOException;

  default void write(ByteBuffer buffer) throws IOException {
    byte[] bytes = new byte[buffer.remaining()];
    buffer.get(bytes);
    write(bytes);
  }

  /** Tells the peer that no more will be sent. */
  void endOutput();

  /** Ends both directions, and wakes the threads that wait on them. */
  @Override
  void close();

  /** Passes on everything up to the end of this link's input. */
  default void transferTo(Connection other) throws IOException {
    byte[] buffer = new byte[BUFFER_BYTES];
    for (int count; (count = read(buffer)) > 0; ) {
      other.write(Arrays.copyOf(buffer, count));
    }
  }

  /** Carries both directions until both have ended. The caller closes the links. */
  static void relay(Connection one, Connection other) {
    CompletableFuture<Void> back =
        CompletableFuture.runAsync(() -> carry(other, one), Background::run);
    carry(one, other);
    back.join();
  }

  private static void carry(Connection from, Connection to) {
    try {
      from.transferTo(to);
    } catch (IOException gone) {
      // The other direction may still hold the last words of the side that went away.
    } finally {
      to.endOutput();
    }
  }
}
