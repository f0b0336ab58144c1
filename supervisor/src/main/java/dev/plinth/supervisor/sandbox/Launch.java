package dev.plinth.supervisor.sandbox;

import dev.plinth.profiles.files.FileRules;
import java.util.List;

/**
 * A command with the rights that it and all its descendants hold. Every launch is {@link
 * #admitted}, a {@link #probe}, or derived from one of them.
 */
public final class Launch {
  private final Command command;
  private final FileRules files;
  private final NetworkRules network;
  private final ResourceCaps caps;
  private final LaunchCallbacks callbacks;
  private final List<String> readOnly;
  private final boolean expectsOnlyReads;

  private Launch(
      Command command,
      FileRules files,
      NetworkRules network,
      ResourceCaps caps,
      LaunchCallbacks callbacks,
      List<String> readOnly,
      boolean expectsOnlyReads) {
    this.command = command;
    this.files = files;
    this.network = network;
    this.caps = caps;
    this.callbacks = callbacks;
    this.readOnly = readOnly;
    this.expectsOnlyReads = expectsOnlyReads;
  }

  /** For a command that admission has let through. */
  public static Launch admitted(
      Command command,
      FileRules files,
      NetworkRules network,
      ResourceCaps caps,
      LaunchCallbacks callbacks) {
    return new Launch(command, files, network, caps, callbacks, List.of(), false);
  }

  /** A backend may then tune for reading, but must enforce just as much. */
  public Launch expectingOnlyReads() {
    return new Launch(command, files, network, caps, callbacks, readOnly, true);
  }

  /** For Plinth's own fixed test commands, which no pipeline decides. The network is closed. */
  public static Launch probe(Command command, FileRules files) {
    LaunchCallbacks none = new LaunchCallbacks(denial -> {}, List.of(), null, null);
    return new Launch(
        command, files, new ClosedNetwork(), ResourceCaps.NONE, none, List.of(), false);
  }

  public Launch withCommand(Command other) {
    return new Launch(other, files, network, caps, callbacks, readOnly, expectsOnlyReads);
  }

  public Launch withFiles(FileRules other) {
    return new Launch(command, other, network, caps, callbacks, readOnly, expectsOnlyReads);
  }

  public Launch withNetwork(NetworkRules other) {
    return new Launch(command, files, other, caps, callbacks, readOnly, expectsOnlyReads);
  }

  public Launch withCallbacks(LaunchCallbacks other) {
    return new Launch(command, files, network, caps, other, readOnly, expectsOnlyReads);
  }

  /** For a system without the broker: paths that the rules allow and that must not change. */
  public Launch withReadOnly(List<String> paths) {
    return new Launch(command, files, network, caps, callbacks, paths, expectsOnlyReads);
  }

  public List<String> readOnly() {
    return readOnly;
  }

  public Command command() {
    return command;
  }

  public FileRules files() {
    return files;
  }

  public NetworkRules network() {
    return network;
  }

  public ResourceCaps caps() {
    return caps;
  }

  public LaunchCallbacks callbacks() {
    return callbacks;
  }

  public boolean expectsOnlyReads() {
    return expectsOnlyReads;
  }
}
