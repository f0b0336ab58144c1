package dev.plinth.supervisor.git;

import dev.plinth.profiles.Surroundings;
import dev.plinth.supervisor.call.CallSetup;
import dev.plinth.supervisor.shell.Analysis;
import dev.plinth.supervisor.shell.BashReader;
import dev.plinth.supervisor.shell.Step;
import dev.plinth.supervisor.shell.TooComplexException;
import dev.plinth.supervisor.shell.Word;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;

/** Looks for a git command in the text of its call: the same words, in the same directory. */
record Shown(Scene scene) {
  boolean matches() {
    CallSetup call = scene.gate().call;
    Surroundings where = new Surroundings(scene.gate().home(), call.workspace(), Map.of());
    try {
      Analysis text = new BashReader().script(call.subject(), call.directory(), where);
      return text.steps().stream().anyMatch(this::matches);
    } catch (TooComplexException e) {
      return false;
    }
  }

  private boolean matches(Step step) {
    if (!step.program().equals("git") || step.directory() == null) {
      return false;
    }
    List<Word> shown = step.words().subList(1, step.words().size());
    Path directory = Places.resolved(step.directory());
    return (directory.equals(Places.resolved(scene.request().directory())) && hasWords(shown))
        || (shown.stream().allMatch(Word::isLiteral)
            && isPartOf(GitLine.parse(directory, Map.of(), Word.texts(shown))));
  }

  /** What the shell fills in was not there to read. That is harmless only in a message. */
  private boolean hasWords(List<Word> shown) {
    List<String> given = scene.request().arguments();
    return shown.size() == given.size()
        && IntStream.range(0, given.size())
            .allMatch(
                at ->
                    shown.get(at).isFixed()
                        ? shown.get(at).text().equals(given.get(at))
                        : at > 0
                            && scene.line().name().matches("commit|merge|tag")
                            && given.get(at - 1).matches("-[aqs]*m|--message"));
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
