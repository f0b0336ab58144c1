package dev.plinth.supervisor.features.git.guards;

import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.sandbox.ChangeWatcher;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Asks the watchers only about new symbolic links, since a command can commit any link. */
public record LinkWatcher(List<ChangeWatcher> watchers) implements ChangeWatcher {
  @Override
  public @Nullable Denial refuseLink(String path, String text) {
    return watchers.stream()
        .map(watcher -> watcher.refuseLink(path, text))
        .filter(Objects::nonNull)
        .findFirst()
        .orElse(null);
  }
}
