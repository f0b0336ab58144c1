package dev.plinth.supervisor.server;

import dev.plinth.bridge.posix.Message;
import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The fields of a client's first message.
 *
 * @param terminalStreams bit N is set if descriptor N is a terminal
 * @param terminalId empty without a controlling terminal
 */
record Request(
    List<String> arguments,
    Map<String, String> environment,
    Path directory,
    int umask,
    int terminalStreams,
    String terminalId) {

  static Request parse(Message message) throws IOException {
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
    return new Request(
        Collections.unmodifiableList(arguments),
        Collections.unmodifiableMap(environment),
        OsText.path(directory),
        (int) message.takeNumber() & 0777,
        (int) message.takeNumber(),
        text(message.takeBytes()));
  }

  private static String text(byte[] bytes) throws IOException {
    String text = OsText.decode(bytes);
    if (text.indexOf('\0') >= 0) {
      throw new IOException("a string holds a NUL byte");
    }
    return text;
  }
}
