package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.catalogue.Catalogue;
import dev.plinth.profiles.catalogue.CommandArguments;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.catalogue.KnownProgram;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.Word;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells the steps that {@code auto} runs although their class would ask: those that are recognised,
 * contained and undoable. Their class stays, so every other mode treats them as before.
 */
record EverydaySteps(DecisionContext context, Catalogue catalogue) {
  private static final Set<Effect> ELIGIBLE = Set.of(Effect.UNKNOWN, Effect.CHANGE);

  boolean includes(CommandStep step, Effect effect, FileInspector.Reach reach) {
    if (!context.host().contained()
        || !ELIGIBLE.contains(effect)
        || reach.compareTo(FileInspector.Reach.KNOWN) > 0
        || !step.words().get(0).isLiteral()
        || step.variables().stream().anyMatch(Catalogue::hijacks)) {
      return false;
    }
    List<String> words = Word.texts(step.words());
    boolean system = Catalogue.isSystemProgram(words.get(0));
    if (system && step.program().equals("kill")) {
      // Only the session's own processes can be signalled, and -1 would be all of them.
      return gives(Guarantee.PROCESSES) && words.lastIndexOf("-1") < 1;
    }
    if (!step.words().stream().allMatch(Word::isFixed)) {
      return false;
    }
    if (Destinations.isWebClient(step)) {
      return system
          && Destinations.staysLocal(step, Destinations.of(step))
          && catalogue.classify(words, Set.of()) == Effect.NETWORK
          && !KnownProgram.named(words.get(0)).parse(words).has("-K", "--config", "--execute")
          // Given fields, these send a POST without saying so.
          && Set.of("curl", "wget").contains(step.program());
    }
    KnownProgram program = KnownProgram.named(words.get(0));
    if (program.isFileOperation(program.parse(words))) {
      return system && gives(Guarantee.UNDO);
    }
    return Catalogue.layers(words).stream()
        .anyMatch(layer -> isProjectWork(layer, step.directory()));
  }

  private boolean isProjectWork(List<String> words, @Nullable Path directory) {
    String path = words.get(0);
    if (directory == null
        || !directory.startsWith(context.workspace())
        || !(Catalogue.isSystemProgram(path)
            || path.matches(".*/\\.?bin/[^/]+|\\./(gradlew|mvnw|manage\\.py)"))) {
      return false;
    }
    KnownProgram program = KnownProgram.named(path);
    CommandArguments arguments = program.parse(words);
    String script = program.packageScript(arguments);
    PackageScripts.Finding finding =
        script.isEmpty()
            ? PackageScripts.Finding.UNDECLARED
            : new PackageScripts(catalogue, context).find(script, directory);
    // With one of these, the script comes from another package.json than the one that was read.
    boolean elsewhere =
        arguments.has(
            "-w",
            "-C",
            "-F",
            "-r",
            "--prefix",
            "--workspace",
            "--workspaces",
            "--dir",
            "--filter",
            "--cwd",
            "--recursive");
    return finding != PackageScripts.Finding.DOUBTFUL
        && ((finding == PackageScripts.Finding.ORDINARY && !elsewhere)
            || program.isProjectWork(arguments));
  }

  private boolean gives(Guarantee guarantee) {
    return context.host().given().contains(guarantee);
  }
}
