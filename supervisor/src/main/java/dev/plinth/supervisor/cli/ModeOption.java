package dev.plinth.supervisor.cli;

import dev.plinth.profiles.Mode;
import java.util.Arrays;
import java.util.Iterator;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The {@code --mode} option, as a picocli mixin. */
public final class ModeOption {
  @Option(
      names = "--mode",
      paramLabel = "MODE",
      completionCandidates = Labels.class,
      description = "How much runs without a prompt: ${COMPLETION-CANDIDATES}.")
  private @Nullable Mode mode;

  public Optional<Mode> value() {
    return Optional.ofNullable(mode);
  }

  /** The modes as people type them. */
  public static final class Labels implements Iterable<String> {
    @Override
    public Iterator<String> iterator() {
      return Arrays.stream(Mode.values()).map(Mode::label).iterator();
    }
  }
}
