package dev.plinth.supervisor.daemon.windows;

import dev.plinth.bridge.windows.NamedPipe;
import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** Frames on a pipe. Its name holds the build, so but for a stop both ends are of one build. */
final class Channel {
  static final int MAX_BODY = 16 << 20;

  private final DataInputStream in;
  private final OutputStream out;

  Channel(NamedPipe pipe) {
    in = new DataInputStream(new BufferedInputStream(pipe.input()));
    out = pipe.output();
  }

  /** What a frame means. The supervisor sends those from {@link #ACCEPTED} on. */
  enum Kind {
    /** The body is a {@link PipeRequest}. */
    REQUEST,
    INTERRUPT,
    /** Asks for a sign of life, and the supervisor sends it back. */
    PING,
    /** Clients of every build send this one. */
    STOP,
    /** Answers the frame with the same id. A negative number means the end, or a failure. */
    REPLY,
    /** From here on the client must not send its request to another supervisor. */
    ACCEPTED,
    /** The body is the reason. */
    REFUSED,
    /** The number is the exit status. */
    EXIT,
    /** The number is the stream. */
    WRITE,
    /** The number is the most that is wanted. */
    READ,
    /** The reply is the console's width, and its height above 16 bits. */
    BEGIN_DIALOGUE,
    SHOW,
    /** The number is the wait in milliseconds. The reply is the character, or 0 for none. */
    READ_KEY
  }

  record Frame(Kind kind, int id, int number, ByteBuffer body) {
    Frame(Kind kind, int number) {
      this(kind, 0, number, ByteBuffer.allocate(0));
    }

    byte[] bytes() {
      byte[] bytes = new byte[body.remaining()];
      body.duplicate().get(bytes);
      return bytes;
    }

    Frame reply(int answer, byte[] bytes) {
      return new Frame(Kind.REPLY, id, answer, ByteBuffer.wrap(bytes));
    }
  }

  synchronized void send(Frame frame) throws IOException {
    byte[] kind = frame.kind().name().getBytes(StandardCharsets.US_ASCII);
    ByteBuffer bytes = ByteBuffer.allocate(14 + kind.length + frame.body().remaining());
    bytes.putShort((short) kind.length).put(kind).putInt(frame.id()).putInt(frame.number());
    bytes.putInt(frame.body().remaining()).put(frame.body());
    out.write(bytes.array());
  }

  Frame receive() throws IOException {
    Kind kind = Kind.valueOf(in.readUTF());
    int id = in.readInt();
    int number = in.readInt();
    int length = in.readInt();
    if (length < 0 || length > MAX_BODY) {
      throw new IOException("a frame is too long");
    }
    byte[] body = new byte[length];
    in.readFully(body);
    return new Frame(kind, id, number, ByteBuffer.wrap(body));
  }
}
