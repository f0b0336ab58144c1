package dev.plinth.supervisor.daemon.windows;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.base.windows.PathSyntax;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A command line that belongs inside WSL. Reading it touches no disk and no share.
 *
 * @param distribution null for the default one
 * @param directory the working directory, as a Windows path
 * @param arguments what the Plinth inside gets, once paths are translated
 * @param paths the positions of the arguments that are absolute Windows paths
 */
public record WslRequest(
    @Nullable String distribution, String directory, List<String> arguments, List<Integer> paths) {
  private static final Pattern WSL_SHARE =
      Pattern.compile("(?is)\\\\\\\\wsl(?:\\$|\\.localhost)\\\\([^\\\\]+)(\\\\.*)?");

  /** These follow their workspace, whose sessions and records are kept inside. */
  private static final Set<String> FOLLOWERS =
      Set.of(
          "run", "check", "session", "status", "mode", "plan", "approve", "grants", "log", "diff",
          "undo", "doctor");

  private static final Set<String> PATH_OPTIONS =
      Set.of("--workspace", "--report", "--profile", "--read", "--write");
  private static final Set<String> TEXT_OPTIONS =
      Set.of("-c", "--mode", "--session", "--timeout", "--fetch");

  /**
   * Null if the call stays on Windows.
   *
   * @param unmapped gives the UNC form of a path on a mapped drive
   */
  public static @Nullable WslRequest of(
      List<String> words, String directory, UnaryOperator<String> unmapped) {
    if (words.isEmpty() || !FOLLOWERS.contains(words.get(0))) {
      return null;
    }
    Reading reading =
        new Reading(spelling -> unmapped.apply(PathSyntax.parse(spelling, directory).path()));
    reading.read(words);
    String here = unmapped.apply(directory);
    String workspace = reading.workspace == null ? here : reading.workspace;
    String owner = ownerOf(workspace);
    if (!reading.asked && owner == null) {
      return null;
    }
    String distribution = reading.named == null ? owner : reading.named;
    // cmd cannot stay in a UNC folder, so a workspace inside WSL may come with any other.
    String start = owner != null && ownerOf(here) == null ? workspace : here;
    WslRequest request = new WslRequest(distribution, start, reading.arguments, reading.paths);
    request.check();
    return request;
  }

  /** The directory, then each path among the arguments. */
  List<String> windowsPaths() {
    return Stream.concat(Stream.of(directory), paths.stream().map(arguments::get)).toList();
  }

  private void check() {
    if (distribution != null && !distribution.matches("\\w[\\w.-]*")) {
      throw new PlinthException(
          "\""
              + SafeText.line(distribution)
              + "\" is not the name of a WSL distribution. wsl --list shows them.");
    }
    for (String path : windowsPaths()) {
      String owner = ownerOf(path);
      if (path.startsWith("\\") && (owner == null || !owner.equalsIgnoreCase(distribution))) {
        throw new PlinthException(
            SafeText.line(path)
                + " cannot be reached from that WSL distribution. "
                + (owner == null
                    ? "Use a path on a drive or inside it."
                    : "Use --wsl=" + SafeText.line(owner) + " for it."));
      }
    }
  }

  private static @Nullable String ownerOf(String path) {
    Matcher share = WSL_SHARE.matcher(path);
    return share.matches() ? share.group(1) : null;
  }

  /** One pass over the words, which takes --wsl out and marks the paths. */
  private static final class Reading {
    private final UnaryOperator<String> absolute;
    private final List<String> arguments = new ArrayList<>();
    private final List<Integer> paths = new ArrayList<>();
    private boolean asked;
    private @Nullable String named;
    private @Nullable String workspace;

    Reading(UnaryOperator<String> absolute) {
      this.absolute = absolute;
    }

    void read(List<String> words) {
      Deque<String> rest = new ArrayDeque<>(words);
      boolean run = words.get(0).equals("run");
      arguments.add(rest.pop());
      while (!rest.isEmpty()
          && !rest.peek().equals("--")
          && (!run || rest.peek().startsWith("-"))) {
        String word = rest.pop();
        String name = word.replaceFirst("(?s)=.*", "");
        String joined = word.equals(name) ? null : word.substring(name.length() + 1);
        if (run && name.equals("--wsl")) {
          asked = true;
          named = joined;
        } else if (PATH_OPTIONS.contains(name) && (joined != null || !rest.isEmpty())) {
          pathOption(name, joined == null ? rest.pop() : joined);
        } else {
          arguments.add(word);
          if (TEXT_OPTIONS.contains(word) && !rest.isEmpty()) {
            arguments.add(rest.pop());
          }
        }
      }
      rest.forEach(this::commandWord);
    }

    private void pathOption(String name, String value) {
      arguments.add(name);
      // A profile's bare name means the same inside, and so does a Linux path.
      if (value.matches("(?s)(/[^/]|~).*")
          || (name.equals("--profile") && !value.matches("(?s).*[\\\\/:].*"))) {
        arguments.add(value);
        return;
      }
      if (name.equals("--workspace")) {
        workspace = absolute.apply(value);
      }
      addPath(value);
    }

    private void commandWord(String word) {
      if (word.matches("[A-Za-z]:[\\\\/][^*?\"<>|:\\n]*") || ownerOf(word) != null) {
        addPath(word);
      } else {
        arguments.add(word);
      }
    }

    private void addPath(String spelling) {
      paths.add(arguments.size());
      arguments.add(absolute.apply(spelling));
    }
  }
}
