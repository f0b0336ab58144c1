package dev.plinth.supervisor.sandbox;

import dev.plinth.profiles.Denial;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * How the supervisor follows a running command. Every part is called from backend threads.
 *
 * @param denials told of each refusal, repeats included
 * @param changes consulted for the workspace and granted roots, in order
 * @param programs judges the arguments of each program that starts later; null if nothing would
 *     ever be refused, which saves the cost of looking
 * @param gate the git gate's endpoint; null leaves it closed
 */
public record LaunchCallbacks(
    Consumer<Denial> denials,
    List<ChangeWatcher> changes,
    @Nullable ProgramRules programs,
    @Nullable GateEndpoint gate) {

  /** Deny rules, applied at exec. */
  public interface ProgramRules {
    @Nullable Denial judge(List<String> argv);
  }

  /**
   * Takes connections from the git shim. The shim connects to the Unix socket or FIFO named by
   * {@link #ADDRESS_VARIABLE} if the backend set that, and otherwise to the abstract name {@link
   * #BROKERED_NAME}, which the broker answers for the command that asked.
   */
  public interface GateEndpoint {
    String ADDRESS_VARIABLE = "PLINTH_GATE";
    String BROKERED_NAME = "plinth-gate";
    String CHANNEL_NAME = "plinth-agent";

    /** Where a program that has a stand-in can still be executed, under its own file name. */
    String ORIGINALS = "/dev/plinth";

    /** Takes ownership of a connected stream socket. Must not block. */
    void accept(int descriptor);

    /**
     * Takes connections to {@link #CHANNEL_NAME} in the same way. Only an agent's own launch has
     * such a channel.
     */
    default @Nullable IntConsumer channel() {
      return null;
    }

    /** Host programs, by real path, and what replaces each where the backend has mounts. */
    default Map<Path, Path> standIns() {
      return Map.of();
    }

    /** Asked when the file rules refuse to write or remove a path. Null lets the refusal stand. */
    default @Nullable Decoy decoy(String path) {
      return null;
    }
  }

  /** Lets a refused call appear to succeed while the real file stays untouched. */
  public interface Decoy {
    /** Takes ownership of a copy of the anonymous file that the command got instead. */
    void opened(int descriptor);

    void removed();

    /** False lets the refusal of an open stand, so that only removal is imitated. */
    default boolean opens() {
      return true;
    }
  }
}
