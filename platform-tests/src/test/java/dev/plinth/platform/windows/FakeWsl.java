package dev.plinth.platform.windows;

import java.io.IOException;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/**
 * Stands in for wsl.exe, with its documented options and encodings. It has no Linux: it answers a
 * shell as each made-up distribution would, and for any other command tells how it was called.
 */
final class FakeWsl {
  private static final Map<String, String> KERNELS =
      Map.of(
          "Ubuntu",
          "6.6.87.2-microsoft-standard-WSL2",
          "Debian",
          "6.6.87.2-microsoft-standard-WSL2",
          "Bare",
          "6.6.87.2-microsoft-standard-WSL2",
          "Old",
          "4.4.0-19041-Microsoft");

  private FakeWsl() {}

  /** Makes a real wsl.exe, from the launcher that the JDK holds for jpackage. */
  static void install(Path folder) throws IOException {
    Files.createDirectories(folder.resolve("app"));
    Files.copy(
        FileSystems.getFileSystem(URI.create("jrt:/"))
            .getPath(
                "/modules/jdk.jpackage/jdk/jpackage/internal/resources/jpackageapplauncher.exe"),
        folder.resolve("wsl.exe"));
    Files.write(
        folder.resolve("app/wsl.cfg"),
        List.of(
            "[Application]",
            "app.runtime=" + WindowsHome.JAVA_HOME,
            "app.classpath=" + WindowsHome.classPath(),
            "app.mainclass=" + FakeWsl.class.getName(),
            "[JavaOptions]",
            "java-options=-XX:TieredStopAtLevel=1",
            "java-options=--enable-native-access=ALL-UNNAMED"));
  }

  public static void main(String[] ignored) throws IOException {
    Deque<String> words = new ArrayDeque<>(ProbeProgram.ownArguments());
    words.pop();
    String distribution = "Ubuntu";
    String directory = "";
    for (String option = words.pop(); !option.matches("-e|--exec"); option = words.pop()) {
      switch (option) {
        case "-d", "--distribution" -> distribution = words.pop();
        case "--cd" -> directory = words.pop();
        default -> fail("Invalid command line argument: " + option);
      }
    }
    if (!KERNELS.containsKey(distribution)) {
      fail("There is no distribution with the supplied name.");
    }
    List<String> command = List.copyOf(words);
    if (command.get(0).equals("/bin/sh")) {
      answerSurvey(distribution, command.subList(4, command.size()));
      return;
    }
    System.err.print(
        ProbeProgram.encode(
            ProbeProgram.words(
                distribution, directory, "WSLENV=" + System.getenv("WSLENV"), command)));
    System.in.transferTo(System.out);
    System.out.flush();
    System.exit(42);
  }

  private static void answerSurvey(String distribution, List<String> paths) throws IOException {
    StringBuilder answer =
        new StringBuilder(
            "Welcome!\nplinth-name:"
                + distribution
                + "\nplinth-kernel:"
                + KERNELS.get(distribution)
                + "\nplinth-path:/opt/bin:/usr/bin\n");
    for (String path : paths) {
      String linux =
          path.charAt(1) == ':'
              ? "/mnt/" + Character.toLowerCase(path.charAt(0)) + path.substring(2)
              : path.substring(path.indexOf(distribution) + distribution.length());
      answer.append("plinth-translated:").append(linux.replace('\\', '/')).append('\n');
    }
    answer.append(distribution.equals("Bare") ? "" : "plinth-program:/opt/bin/plinth\n");
    System.out.write(answer.toString().getBytes(StandardCharsets.UTF_8));
    System.out.flush();
  }

  /** Versions before 0.64 ignore WSL_UTF8. */
  private static void fail(String message) throws IOException {
    boolean utf8 =
        "1".equals(System.getenv("WSL_UTF8")) && System.getenv("STAND_IN_IS_OLD") == null;
    System.out.write(
        (message + "\r\n").getBytes(utf8 ? StandardCharsets.UTF_8 : StandardCharsets.UTF_16LE));
    System.out.flush();
    System.exit(-1);
  }
}
