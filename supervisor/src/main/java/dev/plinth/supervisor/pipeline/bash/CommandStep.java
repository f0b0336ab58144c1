package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.rules.Words;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One simple command, without the wrappers around it.
 *
 * @param words empty for a redirection or assignment that stands alone
 * @param variables the names of variables that the call sets for it
 * @param directory where it runs; null if that cannot be known
 * @param effect what the reader itself knows of it, or null. The graver of this and the catalogue's
 *     entry counts.
 */
public record CommandStep(
    List<Word> words,
    List<String> variables,
    @Nullable Path directory,
    List<FileUse> files,
    Set<Trait> traits,
    @Nullable Effect effect) {

  /** The circumstances of a step. */
  public enum Trait {
    /** Runs under sudo or the like. */
    ELEVATED,
    /** Runs in a shell that another command started, so its text was quoted twice. */
    NESTED,
    /** Only starts other steps or sets the shell's state. Deny and ask rules still see it. */
    TRANSPARENT,
    /** Gets input from the call's text or a pipe, which may be its program. */
    FED
  }

  public boolean is(Trait trait) {
    return traits.contains(trait);
  }

  /** The program's bare name; empty if there is none or it is not known. */
  public String program() {
    return words.isEmpty() || !words.get(0).isLiteral()
        ? ""
        : Words.programName(words.get(0).text());
  }

  public CommandStep withEffect(Effect other) {
    return new CommandStep(words, variables, directory, files, traits, other);
  }

  @Override
  public String toString() {
    List<String> shown = new ArrayList<>();
    for (Word word : words) {
      shown.add(word.toString());
    }
    return String.join(" ", shown);
  }
}
