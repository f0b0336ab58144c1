package dev.plinth.platform.support;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.opentest4j.TestAbortedException;

/**
 * A throwaway home, and so a supervisor of its own. Register it as a static extension to share it
 * within a test class, or close it yourself.
 *
 * <p>The system properties {@code plinth.tier} and {@code plinth.abi} force a Linux tier and cap
 * Landlock, so that one suite proves every tier.
 */
public final class Home implements AfterAllCallback, AutoCloseable {
  public static final Path CHECKOUT = Path.of(System.getProperty("plinth.checkout")).normalize();
  public static final Path DISTRIBUTION = CHECKOUT.resolve("supervisor/target/plinth");
  public static final String TIER = System.getProperty("plinth.tier", "auto");

  private static String hostTier;

  private final Path parent;
  private final AtomicInteger projects = new AtomicInteger();
  private Path path;

  public Home() {
    this(Path.of("/var/tmp"));
  }

  public Home(Path parent) {
    this.parent = parent;
  }

  /** Whether the tier under test has the write broker, which undo and exact denials need. */
  public static boolean hasBroker() {
    return OS.LINUX.isCurrentOs() && !isMountsTier();
  }

  /** Whether the tier under test is mounts, by force or because the host has nothing better. */
  public static boolean isMountsTier() {
    return OS.LINUX.isCurrentOs() && (TIER.equals("auto") ? hostTier() : TIER).equals("mounts");
  }

  private static synchronized String hostTier() {
    if (hostTier == null) {
      try (Home home = new Home()) {
        Folder project = home.newProject();
        project.contained("true", "--report", "report.json");
        hostTier =
            new ObjectMapper().readTree(project.read("report.json")).required("tier").asText();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      } catch (TestAbortedException missingTool) {
        // In a condition this would be a failure. The test itself is skipped by the tool's name.
        hostTier = "unknown";
      }
    }
    return hostTier;
  }

  /** The home is made on first use, since nothing would remove that of a skipped class. */
  public synchronized Path path() {
    if (path == null) {
      create();
    }
    return path;
  }

  private void create() {
    try {
      path = Files.createTempDirectory(parent, "plinth-test-").toRealPath();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    String abi = System.getProperty("plinth.abi");
    Folder folder = folder();
    folder.write(".gitconfig", "[user]\n\tname = Test\n\temail = test@example.invalid\n");
    folder.write(".bashrc", "# fixture\n");
    folder.write(
        ".plinth/config.toml",
        "[linux]\ntier = \"" + TIER + "\"\n" + (abi == null ? "" : "landlock_abi = " + abi + "\n"));
    folder.bare("chmod -R go= .plinth");
  }

  /** The home itself as a place to run commands. */
  public Folder folder() {
    return at(path());
  }

  /** Any directory as a place to run commands with this home. */
  public Folder at(Path directory) {
    return new Folder(
        directory,
        Map.of(
            "HOME",
            path().toString(),
            "PATH",
            System.getProperty("java.home") + "/bin:" + RequiredTools.PATH,
            "JAVA_HOME",
            System.getProperty("java.home"),
            "LANG",
            "C.UTF-8"));
  }

  /** A new repository on branch main, with {@code tracked.txt} committed. */
  public Folder newProject() {
    String name = "project-" + projects.incrementAndGet();
    folder().write(name + "/tracked.txt", "one\n");
    Folder project = at(path().resolve(name));
    project.bare("git init -q -b main . && git add . && git commit -qm first");
    return project;
  }

  /** Saves a profile that extends the default one, and returns the value for --profile. */
  public String profile(String toml) {
    String name = "profile-" + projects.incrementAndGet() + ".toml";
    return folder().write(name, "extends = \"default\"\n" + toml).toString();
  }

  /** Closes a class's servers, of which some are null if a missing tool ended its set-up. */
  public static void closeAll(AutoCloseable... servers) throws Exception {
    for (AutoCloseable server : servers) {
      if (server != null) {
        server.close();
      }
    }
  }

  @Override
  public void afterAll(ExtensionContext context) {
    close();
  }

  @Override
  public void close() {
    folder().plinth("stop");
    at(path.getParent())
        .exec(List.of("sh", "-c", "chmod -R u+rwx \"$0\"; rm -rf \"$0\"", path.toString()));
  }
}
