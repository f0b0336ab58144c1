package dev.plinth.platform.windows;

import com.sun.jna.Native;
import com.sun.jna.Pointer;
import com.sun.jna.platform.win32.Kernel32;
import com.sun.jna.platform.win32.Shell32Util;
import com.sun.jna.platform.win32.Wincon;
import com.sun.jna.ptr.IntByReference;
import com.sun.jna.win32.StdCallLibrary;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The program that the tests run under Plinth. It finds its classes through CLASSPATH. */
final class ProbeProgram {
  static final List<String> COMMAND =
      List.of("java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", ProbeProgram.class.getName());

  /** Lets {@link #COMMAND} run with nobody to ask. */
  static final String RULE = "\"sh(" + String.join(" ", COMMAND) + ":*)\"";

  private ProbeProgram() {}

  public static void main(String[] arguments) throws Exception {
    switch (arguments[0]) {
      case "arguments" -> {
        List<String> all = ownArguments();
        System.out.print(encode(all.subList(all.indexOf("arguments") + 1, all.size())));
      }
      case "copy" -> {
        System.in.transferTo(System.out);
        System.out.flush();
        System.err.print("to the error stream");
        System.exit(Integer.parseInt(arguments[1]));
      }
      case "console" ->
          System.out.println(
              "console="
                  + Kernel32.INSTANCE.GetConsoleMode(
                      Kernel32.INSTANCE.GetStdHandle(Wincon.STD_OUTPUT_HANDLE),
                      new IntByReference()));
      case "sleep" -> {
        Files.move(
            Files.writeString(Path.of(arguments[1] + ".new"), "" + ProcessHandle.current().pid()),
            Path.of(arguments[1]));
        Thread.sleep(300_000);
      }
      case "leave", "await" -> {
        Process child = new ProcessBuilder(words(COMMAND, "sleep", arguments[1])).start();
        while (child.isAlive()
            && (arguments[0].equals("await") || !Files.exists(Path.of(arguments[1])))) {
          Thread.sleep(50);
        }
      }
      case "cmd" ->
          System.exit(
              new ProcessBuilder("cmd.exe", "/d", "/c", "%TYPED%").inheritIO().start().waitFor());
      default -> throw new IllegalArgumentException(arguments[0]);
    }
  }

  /** As Windows itself splits this process's command line. */
  static List<String> ownArguments() {
    return List.of(
        Shell32Util.CommandLineToArgv(
            Native.load("kernel32", Kernel.class).GetCommandLineW().getWideString(0)));
  }

  /** The 8.3 name, or the long one on a volume that has none. */
  static Path shortName(Path file) {
    char[] name = new char[1024];
    Kernel32.INSTANCE.GetShortPathName(file.toString(), name, name.length);
    return Path.of(Native.toString(name)).getFileName();
  }

  /** Joins strings and lists of strings. */
  static List<String> words(Object... parts) {
    return Stream.of(parts)
        .flatMap(part -> part instanceof List<?> list ? list.stream() : Stream.of(part))
        .map(Object::toString)
        .toList();
  }

  static String encode(List<String> words) {
    return words.stream()
        .map(word -> "[" + URLEncoder.encode(word, StandardCharsets.UTF_8) + "]")
        .collect(Collectors.joining());
  }

  interface Kernel extends StdCallLibrary {
    Pointer GetCommandLineW();
  }
}
