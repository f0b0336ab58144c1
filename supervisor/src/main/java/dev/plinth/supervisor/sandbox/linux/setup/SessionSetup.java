package dev.plinth.supervisor.sandbox.linux.setup;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.supervisor.sandbox.SandboxPaths;
import dev.plinth.supervisor.sandbox.broker.BrokerSettings;
import dev.plinth.supervisor.sandbox.broker.ProtectedReads;
import dev.plinth.supervisor.sandbox.keeper.Keeper;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What one session has set up, on which each of its commands builds.
 *
 * @param namespaces null in the tier that has none
 * @param root the session's root directory
 * @param own Plinth's own trees that commands need to read: all scratch, and the distribution
 */
public record SessionSetup(
    SandboxPaths site,
    BrokerSettings settings,
    Keeper keeper,
    @Nullable Namespaces namespaces,
    Descriptor root,
    Scratch scratch,
    Path scratchStore,
    List<String> own,
    HostViews views) {
  /** Trees that stay visible even inside a hidden directory. */
  public List<String> kept(FileLayout layout) {
    return Stream.of(layout.writable(), layout.caches(), own, List.of(OsText.of(site.workspace())))
        .flatMap(List::stream)
        .toList();
  }

  public ProtectedReads protectedReads(FileRules rules) {
    return HostViews.protectedReads(rules, kept(rules.layout()), namespaces);
  }
}
