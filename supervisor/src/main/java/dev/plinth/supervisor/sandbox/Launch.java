package dev.plinth.supervisor.sandbox;

import dev.plinth.profiles.files.FileRules;

/**
 * A command with the rights that it and all its descendants hold.
 *
 * @param expectsOnlyReads a backend may then tune for reading, but must enforce just as much
 */
public record Launch(
    Command command,
    FileRules files,
    NetworkRules network,
    ResourceCaps caps,
    LaunchCallbacks callbacks,
    boolean expectsOnlyReads) {
  public Launch(
      Command command,
      FileRules files,
      NetworkRules network,
      ResourceCaps caps,
      LaunchCallbacks callbacks) {
    this(command, files, network, caps, callbacks, false);
  }
}
