package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.catalogue.Catalogue;
import dev.plinth.profiles.catalogue.CommandArguments;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.catalogue.KnownProgram;
import dev.plinth.profiles.catalogue.QueryLanguage;
import dev.plinth.profiles.rules.Words;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the wipes that a command's own words do not show to the catalogue: those in a client's
 * query, and those of a command that it starts, as in a container.
 */
record DatabaseWipes(ScriptAnalysis reading) {

  boolean foundIn(List<Word> words, ShellState scope, @Nullable Word input) {
    KnownProgram program = KnownProgram.named(words.get(0).text());
    if (!program.mayReachDatabases()) {
      return false;
    }
    CommandArguments arguments = program.parse(Word.texts(words));
    QueryLanguage language = program.queryLanguage(arguments);
    if (language != null) {
      return language.wipes(arguments, textsOf(input));
    }
    // Options and names of the launcher's own may come first, so look for a program that is known.
    for (int at = program.launchedFrom(arguments); at > 0 && at < words.size(); at++) {
      String name = words.get(at).text().replaceFirst("(?<=.)@[^/]*$", "");
      if (isProgram(name)) {
        List<Word> inner = new ArrayList<>(words.subList(at, words.size()));
        inner.set(0, Word.literal(name));
        return reading
            .aside(() -> new BashCommands(reading).run(inner, scope.child(), input))
            .stream()
            .anyMatch(DatabaseWipes::wipes);
      }
    }
    return false;
  }

  private List<String> textsOf(@Nullable Word input) {
    if (input == null) {
      return List.of();
    }
    List<String> texts = new ArrayList<>(input.isFixed() ? List.of() : reading.piped());
    texts.add(input.text());
    texts.forEach(text -> reading.spend(text.length()));
    return texts;
  }

  private static boolean isProgram(String word) {
    return !word.startsWith("-")
        && !word.contains("=")
        && (!KnownProgram.named(word).name().isEmpty()
            || Wrapper.named(Words.programName(word)) != null);
  }

  private static boolean wipes(CommandStep step) {
    return step.effect() == Effect.DATABASE
        || (!step.words().isEmpty() && Catalogue.wipesDatabase(Word.texts(step.words())));
  }
}
