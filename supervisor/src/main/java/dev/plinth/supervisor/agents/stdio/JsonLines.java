package dev.plinth.supervisor.agents.stdio;

import dev.plinth.supervisor.base.Json;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** JSON-RPC messages, one to a line. One thread receives, and any may send. */
public final class JsonLines {
  public static final int PARSE_ERROR = -32700;
  public static final int INVALID_REQUEST = -32600;
  public static final int MAX_BYTES = 8 << 20;

  private final InputStream in;
  private final OutputStream out;
  private final byte[] buffer = new byte[65536];
  private int start;
  private int end;

  public JsonLines(InputStream in, OutputStream out) {
    this.in = in;
    this.out = out;
  }

  /** The next line that is not blank, or null at the end. One that is too long is refused here. */
  public byte @Nullable [] receive() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    boolean blank = true;
    boolean skipping = false;
    while (fill()) {
      int stop = start;
      for (; stop < end && buffer[stop] != '\n'; stop++) {
        blank &= Character.isWhitespace(buffer[stop]);
      }
      if (!skipping && line.size() + stop - start > MAX_BYTES) {
        skipping = true;
        refuse(INVALID_REQUEST, "a message can hold 8 MiB. Send the data in pieces.");
      }
      line.write(buffer, start, skipping ? 0 : stop - start);
      start = Math.min(stop + 1, end);
      if (stop < end) {
        if (!blank && !skipping) {
          break;
        }
        line.reset();
        blank = true;
        skipping = false;
      }
    }
    return blank || skipping ? null : line.toByteArray();
  }

  /** Blocks while the client does not read. */
  public synchronized void send(byte[] message) {
    byte[] line = Arrays.copyOf(message, message.length + 1);
    line[message.length] = '\n';
    try {
      out.write(line);
    } catch (IOException e) {
      // The client has gone. The end of its input ends the server.
    }
  }

  /** Answers a message whose id is not known. */
  public void refuse(int code, String why) {
    Json error = new Json().put("code", code).put("message", why);
    send(
        ("{\"jsonrpc\":\"2.0\",\"id\":null,\"error\":" + error + "}")
            .getBytes(StandardCharsets.UTF_8));
  }

  /** Answers a line that could not be read as one JSON object. */
  public void refuseUnreadable(byte[] line) {
    boolean batch = new String(line, StandardCharsets.UTF_8).strip().matches("(?s)\\[.*]");
    refuse(
        batch ? INVALID_REQUEST : PARSE_ERROR,
        "each line must be one JSON-RPC object in UTF-8, of at most "
            + Json.MAX_TOKENS
            + " parts; batches are not supported.");
  }

  private boolean fill() throws IOException {
    while (start == end) {
      int count = in.read(buffer);
      if (count < 0) {
        return false;
      }
      start = 0;
      end = count;
    }
    return true;
  }
}
