package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.catalogue.Catalogue;
import dev.plinth.profiles.catalogue.KnownProgram;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.pipeline.bash.BashReader;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.TooComplexException;
import dev.plinth.supervisor.pipeline.bash.Word;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The scripts that the nearest package.json of the workspace declares. */
final class PackageScripts {
  /** What a script's text shows. */
  enum Finding {
    UNDECLARED,
    ORDINARY,
    /** It holds something that always asks, or could not be read. */
    DOUBTFUL
  }

  private static final int MAX_BYTES = 1 << 20;
  private static final int MAX_SCRIPTS = 32;

  private final Catalogue catalogue;
  private final Surroundings where;
  private final Set<String> seen = new HashSet<>();

  PackageScripts(Catalogue catalogue, DecisionContext context) {
    this.catalogue = catalogue;
    where = new Surroundings(context.home(), context.workspace(), Map.of());
  }

  Finding find(String name, @Nullable Path directory) {
    for (Path folder = directory;
        folder != null && folder.startsWith(where.workspace());
        folder = folder.getParent()) {
      Path file = folder.resolve("package.json");
      if (Files.isRegularFile(file)) {
        try {
          Map<?, ?> scripts = scriptsIn(file);
          if (!scripts.containsKey(name)) {
            return Finding.UNDECLARED;
          }
          return isOrdinary(name, scripts, folder) ? Finding.ORDINARY : Finding.DOUBTFUL;
        } catch (IOException | TooComplexException e) {
          return Finding.DOUBTFUL;
        }
      }
    }
    return Finding.UNDECLARED;
  }

  private static Map<?, ?> scriptsIn(Path file) throws IOException {
    if (Files.size(file) > MAX_BYTES) {
      throw new IOException("too large");
    }
    Object scripts = Json.parse(Files.readAllBytes(file)).fields().get("scripts");
    return scripts instanceof Json table ? table.fields() : Map.of();
  }

  /** Follows the scripts that run before and after it, and those that it starts. */
  private boolean isOrdinary(String name, Map<?, ?> scripts, Path folder) {
    for (String each : List.of("pre" + name, name, "post" + name)) {
      if (scripts.get(each) instanceof String text && seen.add(each)) {
        if (seen.size() > MAX_SCRIPTS
            || !new BashReader()
                .script(text, folder, where).steps().stream()
                    .allMatch(step -> isOrdinary(step, scripts, folder))) {
          return false;
        }
      }
    }
    return true;
  }

  private boolean isOrdinary(CommandStep step, Map<?, ?> scripts, Path folder) {
    if (step.words().isEmpty()) {
      return true;
    }
    List<String> words = Word.texts(step.words());
    KnownProgram program = KnownProgram.named(words.get(0));
    String inner = program.packageScript(program.parse(words));
    return !step.is(CommandStep.Trait.ELEVATED)
        && Stream.of(step.effect(), catalogue.classify(words, Set.of()))
            .noneMatch(effect -> effect != null && effect.alwaysAsks())
        && (inner.isEmpty() || isOrdinary(inner, scripts, folder));
  }
}
