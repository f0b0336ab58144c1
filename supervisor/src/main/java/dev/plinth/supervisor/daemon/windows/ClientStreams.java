package dev.plinth.supervisor.daemon.windows;

import dev.plinth.bridge.windows.Console;
import dev.plinth.bridge.windows.Handle;
import dev.plinth.bridge.windows.WindowsException;
import dev.plinth.supervisor.daemon.windows.Channel.Frame;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CodingErrorAction;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Does for the supervisor what only the client can: use its own streams and console. */
final class ClientStreams implements AutoCloseable {
  private static final byte[] NOTHING = new byte[0];

  private final List<PipeRequest.Stream> streams =
      IntStream.range(0, 3)
          .mapToLong(Handle::standard)
          .mapToObj(handle -> new PipeRequest.Stream(handle, Console.isConsole(handle)))
          .toList();
  private final CharsetDecoder decoder =
      StandardCharsets.UTF_8.newDecoder().onMalformedInput(CodingErrorAction.REPLACE);

  /** The start of a character that the last write to the console cut in two. */
  private ByteBuffer unfinished = ByteBuffer.allocate(0);

  private @Nullable Console console;

  List<PipeRequest.Stream> describe() {
    return streams;
  }

  /** Carries out one of the supervisor's frames, and returns the reply. It may block. */
  Frame serve(Frame frame) {
    try {
      return carryOut(frame);
    } catch (IOException | WindowsException e) {
      return frame.reply(-1, NOTHING);
    }
  }

  private Frame carryOut(Frame frame) throws IOException {
    int answer = 0;
    switch (frame.kind()) {
      case READ -> {
        byte[] buffer = new byte[frame.number()];
        int count = System.in.read(buffer);
        return frame.reply(count, Arrays.copyOf(buffer, Math.max(count, 0)));
      }
      case WRITE -> write(frame.number(), frame.bytes());
      case SHOW -> show(frame.bytes());
      case BEGIN_DIALOGUE -> {
        console().discardTypedKeys();
        answer = console().columns() | console().rows() << 16;
      }
      case READ_KEY -> answer = Math.max(0, console().readKey(Duration.ofMillis(frame.number())));
      default -> throw new IOException("unexpected " + frame.kind());
    }
    return frame.reply(answer, NOTHING);
  }

  /** Writes Plinth's own UTF-8 text to stream 1 or 2. */
  void write(int stream, byte[] bytes) throws IOException {
    if (streams.get(stream).console()) {
      show(bytes);
    } else {
      new FileOutputStream(stream == 1 ? FileDescriptor.out : FileDescriptor.err).write(bytes);
    }
  }

  private synchronized void show(byte[] bytes) {
    unfinished =
        ByteBuffer.allocate(unfinished.remaining() + bytes.length)
            .put(unfinished)
            .put(bytes)
            .flip();
    CharBuffer text = CharBuffer.allocate(unfinished.remaining());
    decoder.decode(unfinished, text, false);
    console().write(text.flip().toString());
  }

  private synchronized Console console() {
    if (console == null) {
      console = Console.open();
    }
    return console;
  }

  @Override
  public synchronized void close() {
    if (console != null) {
      console.close();
    }
  }
}
