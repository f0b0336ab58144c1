package dev.plinth.supervisor.agents.mcp;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.agents.stdio.LargeInputs;
import dev.plinth.supervisor.agents.stdio.Params;
import dev.plinth.supervisor.session.CallResult;
import dev.plinth.supervisor.session.Caller;
import dev.plinth.supervisor.session.Session;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.regex.Pattern;

/** The {@code read}, {@code write} and {@code edit} tools. */
final class FileTools {
  private static final int DEFAULT_LINES = 2000;
  private static final int MAX_BYTES = 40_000;
  private static final int MAX_EDITED_CHARACTERS = 64 << 20;
  private static final Pattern BARE_LINE_FEED = Pattern.compile("(?<!\r)\n");

  private final Session session;

  /** Agents send several edits of one file at once, and each must see the one before. */
  private final Object editing = new Object();

  FileTools(Session session) {
    this.session = session;
  }

  ToolReply read(Caller caller, Params params) {
    return LargeInputs.inTurn(
        caller.directory().resolve(params.path("path")), () -> readLines(caller, params));
  }

  private ToolReply readLines(Caller caller, Params params) {
    int first = params.count("offset", 1);
    int most = params.count("limit", DEFAULT_LINES);
    Session.Reading reading = session.read(caller, params.path("path"));
    if (reading.result().exitStatus() != 0) {
      return new ToolReply().report(reading.result());
    }
    byte[] bytes = bytesOf(reading);
    int start = 0;
    for (int line = 1; line < first && start < bytes.length; line++) {
      start = endOfLine(bytes, start);
    }
    int end = start;
    int taken = 0;
    while (taken < most
        && end < bytes.length
        && (taken == 0 || endOfLine(bytes, end) - start <= MAX_BYTES)) {
      end = endOfLine(bytes, end);
      taken++;
    }
    String content =
        new String(bytes, start, Math.min(end - start, MAX_BYTES), StandardCharsets.UTF_8);
    if (content.indexOf('\0') >= 0) {
      return ToolReply.failure(
          "the file is binary or UTF-16, not UTF-8 text. Look at it with a command, such as od or iconv.");
    }
    boolean cut = end - start > MAX_BYTES;
    ToolReply reply =
        new ToolReply().text("content", content).put("truncated", cut || end < bytes.length);
    if (cut) {
      reply.say(
          "[line "
              + first
              + " is cut at "
              + MAX_BYTES
              + " bytes; use a command for the rest of it]");
    }
    if (end < bytes.length) {
      reply
          .put("next_offset", first + taken)
          .say("[there is more: read on with offset " + (first + taken) + "]");
    }
    return reply
        .say(taken == 0 ? "[the file has no line " + first + "]" : "")
        .report(reading.result());
  }

  ToolReply write(Caller caller, Params params) {
    return written(
        session.write(caller, params.path("path"), OsText.encode(params.text("content"))));
  }

  ToolReply edit(Caller caller, Params params) {
    Path path = params.path("path");
    return LargeInputs.inTurn(caller.directory().resolve(path), () -> edit(caller, path, params));
  }

  private ToolReply edit(Caller caller, Path path, Params params) {
    synchronized (editing) {
      Session.Reading reading = session.read(caller, path);
      if (reading.result().exitStatus() != 0) {
        return new ToolReply().report(reading.result());
      }
      String text = edited(OsText.decode(bytesOf(reading)), params);
      return written(session.write(caller, path, OsText.encode(text)));
    }
  }

  private static String edited(String text, Params params) {
    String from = params.text("old_text");
    String to = params.text("new_text");
    // Models write LF, whatever the file has.
    if (text.contains("\r\n") && !BARE_LINE_FEED.matcher(text).find()) {
      from = BARE_LINE_FEED.matcher(from).replaceAll("\r\n");
      to = BARE_LINE_FEED.matcher(to).replaceAll("\r\n");
    }
    int at = from.isEmpty() ? -1 : text.indexOf(from);
    if (at < 0) {
      throw new PlinthException(
          "old_text is empty or is not in the file, so nothing changed. Read the file, and copy the text exactly.");
    }
    if (!params.flag("replace_all") && text.indexOf(from, at + 1) >= 0) {
      throw new PlinthException(
          "old_text is in the file more than once, so nothing changed. Give more of the text around it, or set replace_all.");
    }
    long length = text.length();
    for (; at >= 0; at = text.indexOf(from, at + from.length())) {
      length += to.length() - from.length();
    }
    if (length > MAX_EDITED_CHARACTERS) {
      throw new PlinthException(
          "the file would be larger than 64 MiB, so nothing changed. Use a command for it.");
    }
    return text.replace(from, to);
  }

  private static ToolReply written(CallResult result) {
    return new ToolReply().say(result.exitStatus() == 0 ? "Written." : "").report(result);
  }

  private static int endOfLine(byte[] bytes, int from) {
    int at = from;
    while (at < bytes.length && bytes[at] != '\n') {
      at++;
    }
    return Math.min(at + 1, bytes.length);
  }

  private static byte[] bytesOf(Session.Reading reading) {
    byte[] bytes = new byte[reading.content().remaining()];
    reading.content().get(bytes);
    return bytes;
  }
}
