package dev.plinth.platform.windows;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A throwaway Windows profile folder with one project, and so a supervisor of its own. */
final class WindowsHome implements BeforeAllCallback, AfterAllCallback {
  static final Path CHECKOUT = Path.of(System.getProperty("plinth.checkout")).normalize();
  static final Path DISTRIBUTION = CHECKOUT.resolve("supervisor/target/plinth");
  static final Path JAVA_HOME = Path.of(System.getProperty("java.home"));

  private Path path;

  @Override
  public void beforeAll(ExtensionContext context) throws IOException {
    // Only then does the JDK escape the quotation marks in an argument.
    System.setProperty("jdk.lang.Process.allowAmbiguousCommands", "false");
    path = Files.createTempDirectory("plinth test ").toRealPath();
    project().write(".git/HEAD", "ref: refs/heads/main\n");
    project().write(".git/config", "[core]\n");
    project().write("notes.txt", "one\r\n");
  }

  Path path() {
    return path;
  }

  WindowsFolder project() {
    Map<String, String> environment = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    environment.putAll(System.getenv());
    environment.keySet().removeIf(name -> name.matches("(?i)PLINTH_.*|HOME|XDG_.*|TERM"));
    environment.put("USERPROFILE", path.toString());
    environment.put("APPDATA", path + "\\AppData\\Roaming");
    environment.put("LOCALAPPDATA", path + "\\AppData\\Local");
    environment.put("JAVA_HOME", JAVA_HOME.toString());
    String system = System.getenv("SystemRoot") + "\\System32";
    // Without bin\app there, the fake's launcher restarts itself and mangles its arguments.
    environment.put(
        "PATH",
        path
            + "\\bin;"
            + path
            + "\\bin\\app;"
            + JAVA_HOME
            + "\\bin;"
            + system
            + ";"
            + system
            + "\\WindowsPowerShell\\v1.0");
    environment.put("CLASSPATH", classPath());
    return new WindowsFolder(path.resolve("project"), environment);
  }

  /** Saves a profile that extends the default one, and returns the value for --profile. */
  String profile(String toml) {
    return project()
        .write("../" + UUID.randomUUID() + ".toml", "extends = \"default\"\n" + toml)
        .toString();
  }

  /** What the tests' own small programs need. */
  static String classPath() {
    try (Stream<Path> jars = Files.list(DISTRIBUTION.resolve("lib"))) {
      Path tests =
          Path.of(
              URI.create(
                  ProbeProgram.class
                      .getProtectionDomain()
                      .getCodeSource()
                      .getLocation()
                      .toString()));
      return Stream.concat(
              Stream.of(tests), jars.filter(jar -> jar.getFileName().toString().contains("jna")))
          .map(Path::toString)
          .collect(Collectors.joining(File.pathSeparator));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    assertThat(project().plinth("stop").status()).isZero();
    WindowsFolder temp = new WindowsFolder(path.getParent(), System.getenv());
    // Unlike Files.walk, rmdir does not enter junctions.
    temp.typed("rmdir /s /q \"" + path + "\"");
  }
}
