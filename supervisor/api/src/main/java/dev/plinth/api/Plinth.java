package dev.plinth.api;

import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The limits that sessions are opened with. Not safe for concurrent use.
 *
 * <p>Each session talks to the user's supervisor through a {@code plinth serve} process. So this
 * JVM loads no native code, and its umask, logging and system properties stay as they are.
 */
public final class Plinth {
  private final Path installation;
  private final Map<String, String> options = new LinkedHashMap<>();
  private Map<String, String> environment = System.getenv();
  private boolean planFirst;
  private @Nullable ApprovalHandler approver;

  private Plinth(Path installation) {
    this.installation = installation.toAbsolutePath();
  }

  /**
   * Uses the Plinth that is unpacked there.
   *
   * @param installation the folder that holds {@code bin} and {@code lib}
   * @return settings with the person's configured mode and profile, and no approver
   */
  public static Plinth installedAt(Path installation) {
    return new Plinth(installation);
  }

  /**
   * Sets how much runs without a prompt.
   *
   * @param name a mode as {@code --mode} takes it, such as {@code auto}
   * @return this
   */
  public Plinth mode(String name) {
    options.put("--mode", name);
    return this;
  }

  /**
   * Chooses a profile.
   *
   * @param name a built-in profile, one in {@code ~/.plinth/profiles}, or a file's absolute path
   * @return this
   */
  public Plinth profile(String name) {
    options.put("--profile", name);
    return this;
  }

  /**
   * Lets sessions change nothing until a {@linkplain PlinthSession#submitPlan plan} is approved.
   *
   * @return this
   */
  public Plinth planFirst() {
    planFirst = true;
    return this;
  }

  /**
   * Replaces this process's variables as those that commands get, less secrets.
   *
   * @param variables the whole environment, in which {@code HOME} decides whose settings apply
   * @return this
   */
  public Plinth environment(Map<String, String> variables) {
    environment = Map.copyOf(variables);
    return this;
  }

  /**
   * Supplies a way to ask the person. Without one, only {@code plinth approve} can answer a prompt.
   *
   * @param handler answers each prompt
   * @return this
   */
  public Plinth approver(ApprovalHandler handler) {
    approver = handler;
    return this;
  }

  /**
   * Starts a session, whose limits are fixed from now on.
   *
   * @param workspace the folder that commands may change
   * @return the session, which the caller must close
   * @throws IOException if Plinth cannot be started, or a setting is wrong
   * @throws InterruptedException if this thread is interrupted
   */
  public PlinthSession open(Path workspace) throws IOException, InterruptedException {
    if (!Files.isDirectory(workspace)) {
      throw new IOException(
          "the workspace " + workspace + " is not a folder. Name one that exists.");
    }
    Path launcher =
        installation.resolve("bin").resolve(File.separatorChar == '\\' ? "plinth.cmd" : "plinth");
    List<String> words =
        new ArrayList<>(List.of(launcher.toString(), "serve", "--stdio", "--workspace=."));
    options.forEach((name, value) -> words.add(name + "=" + value));
    ProcessBuilder server = new ProcessBuilder(words).directory(workspace.toFile());
    server.environment().clear();
    server.environment().putAll(environment);
    ServerConnection connection = new ServerConnection(server.start(), approver);
    try {
      ObjectNode wanted =
          ServerConnection.object().put("plan_first", planFirst).put("approvals", approver != null);
      return new PlinthSession(connection, connection.call("session.open", wanted));
    } catch (IOException | InterruptedException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }
}
