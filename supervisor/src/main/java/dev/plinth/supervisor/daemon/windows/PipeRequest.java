package dev.plinth.supervisor.daemon.windows;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What the client was given.
 *
 * @param console the same for all clients on one console
 */
record PipeRequest(
    List<String> arguments,
    Map<String, String> environment,
    String directory,
    List<Stream> streams,
    long console) {
  /** A standard stream: its handle in the client, or zero. */
  record Stream(long handle, boolean console) {}

  ByteBuffer encode() throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    DataOutputStream out = new DataOutputStream(bytes);
    write(out, arguments);
    write(
        out,
        environment.entrySet().stream()
            .flatMap(entry -> List.of(entry.getKey(), entry.getValue()).stream())
            .toList());
    write(out, List.of(directory));
    out.writeLong(console);
    for (Stream stream : streams) {
      out.writeLong(stream.handle());
      out.writeBoolean(stream.console());
    }
    return ByteBuffer.wrap(bytes.toByteArray());
  }

  static PipeRequest decode(byte[] body) throws IOException {
    DataInputStream in = new DataInputStream(new ByteArrayInputStream(body));
    List<String> arguments = read(in);
    Map<String, String> environment = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (Iterator<String> pairs = read(in).iterator(); pairs.hasNext(); ) {
      // Shared code looks these up in maps that mind the case.
      String name = pairs.next();
      environment.put(name.equalsIgnoreCase("PATH") ? "PATH" : name, pairs.next());
    }

    String directory = read(in).get(0);
    long console = in.readLong();
    List<Stream> streams = new ArrayList<>();
    while (in.available() > 0) {
      streams.add(new Stream(in.readLong(), in.readBoolean()));
    }
    return new PipeRequest(
        arguments, Collections.unmodifiableMap(environment), directory, streams, console);
  }

  /** As UTF-16 units, which need not be valid text. */
  private static void write(DataOutputStream out, List<String> texts) throws IOException {
    out.writeInt(texts.size());
    for (String text : texts) {
      out.writeInt(text.length());
      out.writeChars(text);
    }
  }

  private static List<String> read(DataInputStream in) throws IOException {
    List<String> texts = new ArrayList<>();
    for (int left = in.readInt(); left > 0; left--) {
      texts.add(ByteBuffer.wrap(in.readNBytes(2 * in.readInt())).asCharBuffer().toString());
    }
    return texts;
  }
}
