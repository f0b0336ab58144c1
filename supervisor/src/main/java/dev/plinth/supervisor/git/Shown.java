package dev.plinth.supervisor.git;

import dev.plinth.profiles.Surroundings;
import dev.plinth.supervisor.call.CallSetup;
import dev.plinth.supervisor.shell.BashReader;
import dev.plinth.supervisor.shell.Step;
import dev.plinth.supervisor.shell.TooComplexException;
import dev.plinth.supervisor.shell.Word;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Looks for a git command in the text of its call: the same words, in the same directory. */
record Shown(Scene scene) {
  /** No real argument holds this. */
  private static final String UNKNOWN = "\0";

  boolean matches() {
    CallSetup call = scene.gate().call;
    Surroundings where = new Surroundings(scene.gate().home(), call.workspace(), Map.of());
    try {
      List<Step> steps = new BashReader().script(call.subject(), call.directory(), where).steps();
      // Any other program could pass its own fetch or merge off as a pull's.
      boolean onlyGit = steps.stream().allMatch(Shown::isGitOrCd);
      return steps.stream().anyMatch(step -> matches(step, onlyGit));
    } catch (TooComplexException | Refusal unreadable) {
      return false;
    }
  }

  private static boolean isGitOrCd(Step step) {
    return step.words().isEmpty() || step.words().get(0).text().matches("git|cd");
  }

  private boolean matches(Step step, boolean trustsPull) {
    if (!step.program().equals("git") || step.directory() == null) {
      return false;
    }
    List<Word> shown = step.words().subList(1, step.words().size());
    Path directory = Places.resolved(step.directory());
    return (directory.equals(Places.resolved(scene.request().directory())) && hasWords(shown))
        || (trustsPull
            && shown.stream().allMatch(Word::isLiteral)
            && isPartOf(GitLine.parse(directory, Map.of(), Word.texts(shown))));
  }

  /** What the shell fills in was not there to read. That is harmless only in a message. */
  private boolean hasWords(List<Word> shown) {
    List<String> given = scene.request().arguments();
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
                GitLine.parse(scene.request().directory(), Map.of(), read).arguments().options(),
                new Arguments.Given("--message", UNKNOWN));
  }

  /** A pull comes to the gate as the fetch, and then the merge or rebase, that it starts. */
  private boolean isPartOf(GitLine pull) {
    String action = scene.line().variables().getOrDefault("GIT_REFLOG_ACTION", "");
    if (!action.matches("pull( .*)?")
        || !action.equals(String.join(" ", pull.words()))
        || !scene.line().name().matches("fetch|merge|rebase")
        || !Places.resolved(pull.directory()).startsWith(scene.repository().root())) {
      return false;
    }
    Arguments arguments = scene.line().arguments();
    return switch (arguments.name()) {
      case "fetch" -> pull.words().containsAll(arguments.all());
      case "merge" -> arguments.all().equals(List.of("FETCH_HEAD"));
      default -> {
        String onto = arguments.value("--onto");
        String fetched = Objects.requireNonNullElse(scene.state("FETCH_HEAD"), "");
        yield arguments.all().size() == 1
            && fetched.lines().anyMatch(line -> line.startsWith(onto + "\t\t"));
      }
    };
  }
}
