package dev.plinth.platform.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;

/** A real pty of 24 rows and 80 columns with a program on it, worked as a person would. */
public final class Terminal implements AutoCloseable {
  public static final String CTRL_C = "\003";
  public static final String CTRL_D = "\004";
  public static final String CTRL_Z = "\032";
  public static final String ESC = "\033";
  public static final String ENTER = "\r";

  /** The prompt of {@link #shell}. */
  public static final String PROMPT = "ready> ";

  private final Process driver;
  private final ByteArrayOutputStream shown = new ByteArrayOutputStream();
  private final Thread reader = new Thread(this::collect);
  private int seen;

  private Terminal(Folder folder, List<String> argv) {
    try (InputStream script = Terminal.class.getResourceAsStream("terminal.py")) {
      List<String> line =
          new ArrayList<>(List.of("python3", "-c", new String(script.readAllBytes(), UTF_8)));
      line.addAll(argv);
      driver = folder.with("TERM", "xterm").builder(line).redirectErrorStream(true).start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    reader.start();
  }

  /** Runs {@code plinth} with these arguments. */
  public static Terminal plinth(Folder folder, String... arguments) {
    return new Terminal(
        folder, Stream.concat(Stream.of(Folder.PLINTH), Stream.of(arguments)).toList());
  }

  public static Terminal exec(Folder folder, String... argv) {
    return new Terminal(folder, List.of(argv));
  }

  /** An interactive bash with job control and {@code plinth} on its PATH, at its first prompt. */
  public static Terminal shell(Folder folder) {
    String path = Home.DISTRIBUTION.resolve("bin") + ":" + folder.environment().get("PATH");
    Folder prepared = folder.with("PS1", PROMPT).with("PATH", path).with("HISTFILE", "");
    return exec(prepared, "bash", "--norc", "--noediting", "-i").await(PROMPT);
  }

  public Terminal type(String keys) {
    return command("keys " + HexFormat.of().formatHex(keys.getBytes(UTF_8)));
  }

  /** Types a line and presses Enter. */
  public Terminal enter(String line) {
    return type(line + ENTER);
  }

  public Terminal resize(int rows, int columns) {
    return command("size " + rows + " " + columns);
  }

  /** Waits for text to be shown after the text that was last waited for. */
  public Terminal await(String text) {
    try {
      Folder.eventually(text, () -> !reader.isAlive() || output().indexOf(text, seen) >= 0);
    } catch (AssertionError e) {
      throw new AssertionError("never shown: " + text + "\nin: " + output(), e);
    }
    assertThat(output().substring(seen)).contains(text);
    seen = output().indexOf(text, seen) + text.length();
    return this;
  }

  /** All that was shown so far, with escape sequences, and lines ending in a line feed. */
  public String output() {
    return rawOutput().replace("\r", "");
  }

  /** As {@link #output}, with the carriage returns. */
  public String rawOutput() {
    return shown.toString(UTF_8);
  }

  /** Waits for the program to end. */
  public int exitStatus() {
    try {
      Folder.eventually("the program ends", () -> !reader.isAlive() && !driver.isAlive());
    } catch (AssertionError e) {
      throw new AssertionError("no end after: " + output(), e);
    }
    return driver.exitValue();
  }

  /** Hangs up, as closing a terminal's window does. */
  @Override
  public void close() {
    driver.destroy();
  }

  private Terminal command(String line) {
    try {
      driver.getOutputStream().write((line + "\n").getBytes(UTF_8));
      driver.getOutputStream().flush();
      return this;
    } catch (IOException e) {
      throw new AssertionError("the program has ended after: " + output(), e);
    }
  }

  private void collect() {
    try (InputStream from = driver.getInputStream()) {
      from.transferTo(shown);
    } catch (IOException e) {
      // Closing the terminal closes this stream.
    }
  }
}
