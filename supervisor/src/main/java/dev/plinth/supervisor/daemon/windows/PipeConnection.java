package dev.plinth.supervisor.daemon.windows;

import dev.plinth.supervisor.daemon.windows.Channel.Frame;
import dev.plinth.supervisor.daemon.windows.Channel.Kind;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** The supervisor's calls to one client. Any number may wait at once. */
final class PipeConnection {
  private final Channel channel;
  private final AtomicInteger ids = new AtomicInteger();
  private final Map<Integer, CompletableFuture<Frame>> waiting = new ConcurrentHashMap<>();
  private final CompletableFuture<Void> gone = new CompletableFuture<>();

  PipeConnection(Channel channel) {
    this.channel = channel;
  }

  /** Takes the client's frames until it goes away. */
  void listen(Runnable interrupted) {
    try {
      while (true) {
        Frame frame = channel.receive();
        CompletableFuture<Frame> call = waiting.get(frame.id());
        if (frame.kind() == Kind.INTERRUPT) {
          interrupted.run();
        } else if (frame.kind() == Kind.PING) {
          channel.send(frame);
        } else if (call != null) {
          call.complete(frame);
        }
      }
    } catch (IOException e) {
      // This is how every connection ends.
    } finally {
      gone.complete(null);
      waiting.values().forEach(call -> call.cancel(false));
    }
  }

  CompletableFuture<Void> gone() {
    return gone;
  }

  Frame call(Kind kind, int number, ByteBuffer body) throws IOException {
    int id = ids.incrementAndGet();
    CompletableFuture<Frame> reply = new CompletableFuture<>();
    waiting.put(id, reply);
    try {
      if (gone.isDone()) {
        reply.cancel(false);
      }
      channel.send(new Frame(kind, id, number, body));
      Frame frame = reply.join();
      if (frame.number() < 0) {
        throw new IOException("the client's stream has ended");
      }
      return frame;
    } catch (CancellationException e) {
      throw new IOException("the client has gone away", e);
    } finally {
      waiting.remove(id);
    }
  }

  Frame call(Kind kind, int number) throws IOException {
    return call(kind, number, ByteBuffer.allocate(0));
  }

  InputStream input() {
    return new InputStream() {
      @Override
      public int read() {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
      }

      @Override
      public int read(byte[] bytes, int offset, int length) {
        try {
          Frame reply = call(Kind.READ, Math.min(length, Channel.MAX_BODY));
          reply.body().get(bytes, offset, reply.number());
          return reply.number();
        } catch (IOException ended) {
          return -1;
        }
      }
    };
  }

  OutputStream output(int stream) {
    return new OutputStream() {
      @Override
      public void write(int b) throws IOException {
        write(new byte[] {(byte) b}, 0, 1);
      }

      @Override
      public void write(byte[] bytes, int offset, int length) throws IOException {
        for (int at = 0; at < length; at += Channel.MAX_BODY) {
          call(
              Kind.WRITE,
              stream,
              ByteBuffer.wrap(bytes, offset + at, Math.min(length - at, Channel.MAX_BODY)));
        }
      }
    };
  }
}
