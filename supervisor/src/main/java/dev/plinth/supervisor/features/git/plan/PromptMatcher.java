package dev.plinth.supervisor.features.git.plan;

import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.features.git.arguments.GitArguments;
import dev.plinth.supervisor.features.git.arguments.GitDenied;
import dev.plinth.supervisor.features.git.arguments.GitLine;
import dev.plinth.supervisor.features.git.context.GitInvocation;
import dev.plinth.supervisor.pipeline.bash.BashReader;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.TooComplexException;
import dev.plinth.supervisor.pipeline.bash.Word;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Looks for a git command in the text of its call: the same words, in the same directory. */
record PromptMatcher(GitInvocation invocation) {
  /** No real argument holds this. */
  private static final String UNKNOWN = "\0";

  boolean matches() {
    AdmittedCall call = invocation.call().admitted();
    Surroundings where = new Surroundings(invocation.call().home(), call.workspace(), Map.of());
    try {
      List<CommandStep> steps =
          new BashReader().script(call.subject(), call.directory(), where).steps();
      // Any other program could pass its own fetch or merge off as a pull's.
      boolean onlyGit = steps.stream().allMatch(PromptMatcher::isGitOrCd);
      return steps.stream().anyMatch(step -> matches(step, onlyGit));
    } catch (TooComplexException | GitDenied unreadable) {
      return false;
    }
  }

  private static boolean isGitOrCd(CommandStep step) {
    return step.words().isEmpty() || step.words().get(0).text().matches("git|cd");
  }

  private boolean matches(CommandStep step, boolean trustsPull) {
    if (!step.program().equals("git") || step.directory() == null) {
      return false;
    }
    List<Word> shown = step.words().subList(1, step.words().size());
    Path directory = LinkResolver.resolve(step.directory());
    return (directory.equals(LinkResolver.resolve(invocation.request().directory()))
            && hasWords(shown))
        || (trustsPull
            && shown.stream().allMatch(Word::isLiteral)
            && isPartOf(GitLine.parse(directory, Map.of(), Word.texts(shown))));
  }

  /** What the shell fills in was not there to read. That is harmless only in a message. */
  private boolean hasWords(List<Word> shown) {
    List<String> given = invocation.request().arguments();
    List<String> read = shown.stream().map(word -> word.isFixed() ? word.text() : UNKNOWN).toList();
    if (read.size() != given.size()
        || !IntStream.range(0, read.size())
            .allMatch(at -> read.get(at).equals(UNKNOWN) || read.get(at).equals(given.get(at)))) {
      return false;
    }
    int unknown = Collections.frequency(read, UNKNOWN);
    return unknown == 0
        || unknown
            == Collections.frequency(
                GitLine.parse(invocation.request().directory(), Map.of(), read)
                    .arguments()
                    .options(),
                new GitArguments.Given("--message", UNKNOWN));
  }

  /** A pull comes to the gate as the fetch, and then the merge or rebase, that it starts. */
  private boolean isPartOf(GitLine pull) {
    String action = invocation.line().variables().getOrDefault("GIT_REFLOG_ACTION", "");
    if (!action.matches("pull( .*)?")
        || !action.equals(String.join(" ", pull.words()))
        || !invocation.line().name().matches("fetch|merge|rebase")
        || !LinkResolver.resolve(pull.directory()).startsWith(invocation.repository().root())) {
      return false;
    }
    GitArguments arguments = invocation.line().arguments();
    return switch (arguments.name()) {
      case "fetch" -> pull.words().containsAll(arguments.all());
      case "merge" -> arguments.all().equals(List.of("FETCH_HEAD"));
      default -> {
        String onto = arguments.value("--onto");
        String fetched = Objects.requireNonNullElse(invocation.state("FETCH_HEAD"), "");
        yield arguments.all().size() == 1
            && fetched.lines().anyMatch(line -> line.startsWith(onto + "\t\t"));
      }
    };
  }
}
