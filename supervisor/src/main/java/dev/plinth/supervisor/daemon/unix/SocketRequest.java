package dev.plinth.supervisor.daemon.unix;

import dev.plinth.bridge.posix.Message;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.cli.StandardStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The fields of a client's first message.
 *
 * @param terminalId empty without a controlling terminal
 */
record SocketRequest(
    List<String> arguments,
    Map<String, String> environment,
    Path directory,
    int umask,
    Map<StandardStream, StreamKind> streams,
    String terminalId) {

  /** In the order of the client's {@code stream_kind}. */
  enum StreamKind {
    PLAIN,
    TERMINAL,
    CLOSED
  }

  static SocketRequest parse(Message message) throws IOException {
    List<String> arguments = new ArrayList<>();
    for (byte[] word : message.takeStrings()) {
      arguments.add(text(word));
    }
    Map<String, String> environment = new LinkedHashMap<>();
    for (byte[] bytes : message.takeStrings()) {
      String entry = text(bytes);
      int equals = entry.indexOf('=');
      if (equals > 0) {
        // Of two entries with one name, getenv finds the first.
        environment.putIfAbsent(entry.substring(0, equals), entry.substring(equals + 1));
      }
    }
    String directory = text(message.takeBytes());
    if (!directory.startsWith("/")) {
      throw new IOException("the working directory is not absolute");
    }
    return new SocketRequest(
        Collections.unmodifiableList(arguments),
        Collections.unmodifiableMap(environment),
        OsText.path(directory),
        (int) message.takeNumber() & 0777,
        streams(message),
        text(message.takeBytes()));
  }

  private static Map<StandardStream, StreamKind> streams(Message message) throws IOException {
    Map<StandardStream, StreamKind> kinds = new EnumMap<>(StandardStream.class);
    for (StandardStream stream : StandardStream.values()) {
      long kind = message.takeNumber();
      if (kind < 0 || kind >= StreamKind.values().length) {
        throw new IOException("unknown kind of stream " + kind);
      }
      kinds.put(stream, StreamKind.values()[(int) kind]);
    }
    return kinds;
  }

  private static String text(byte[] bytes) throws IOException {
    String text = OsText.decode(bytes);
    if (text.indexOf('\0') >= 0) {
      throw new IOException("a string holds a NUL byte");
    }
    return text;
  }
}
