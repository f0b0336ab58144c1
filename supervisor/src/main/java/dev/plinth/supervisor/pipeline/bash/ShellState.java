package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.catalogue.Catalogue;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What is known of a shell's state at one point of a script. */
final class ShellState {
  private static final List<String> INHERITED =
      List.of("HOME", "USER", "ZDOTDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME", "XDG_DATA_HOME");
  private static final int MAX_KNOWN = 256;

  private final Map<String, String> environment;
  private final Map<String, Word> values = new HashMap<>();
  private final Set<String> exported = new LinkedHashSet<>();
  private final Set<String> functions = new HashSet<>();
  private final Set<CommandStep.Trait> traits = EnumSet.noneOf(CommandStep.Trait.class);
  private @Nullable Path directory;
  private @Nullable Path previous;
  private boolean splitsUsually = true;

  ShellState(@Nullable Path directory, Surroundings surroundings) {
    this.directory = directory;
    environment = surroundings.environment();
    values.put("HOME", Word.literal(OsText.of(surroundings.home())));
    values.put("TMPDIR", Word.literal("/tmp"));
    // No other variable is looked up: its value could be a secret, and prompts show values.
    for (String name : INHERITED) {
      String value = environment.get(name);
      if (value != null) {
        values.put(name, Word.literal(value));
      }
    }
  }

  private ShellState(ShellState other) {
    environment = other.environment;
    values.putAll(other.values);
    exported.addAll(other.exported);
    functions.addAll(other.functions);
    traits.addAll(other.traits);
    directory = other.directory;
    previous = other.previous;
    splitsUsually = other.splitsUsually;
  }

  ShellState copy() {
    return new ShellState(this);
  }

  ShellState with(CommandStep.Trait trait) {
    ShellState scope = copy();
    scope.traits.add(trait);
    return scope;
  }

  /** The state of a new shell that is started from this one. */
  ShellState child() {
    ShellState scope = copy();
    scope.functions.clear();
    scope.values.keySet().removeIf(name -> !isPassedOn(name));
    return scope;
  }

  private boolean isPassedOn(String name) {
    return exported.contains(name) || INHERITED.contains(name) || name.equals("TMPDIR");
  }

  /** Keeps only what also holds in the other state. Returns whether anything was lost. */
  boolean merge(ShellState other) {
    boolean lost =
        values.entrySet().removeIf(e -> !e.getValue().equals(other.values.get(e.getKey())));
    lost |= exported.addAll(other.exported);
    functions.retainAll(other.functions);
    splitsUsually &= other.splitsUsually;
    if (directory != null && !directory.equals(other.directory)) {
      moveTo(null);
      previous = null;
      return true;
    }
    return lost;
  }

  @Nullable Word valueOf(String name) {
    return name.equals("PWD") && directory != null && !exported.contains(name)
        ? Word.literal(OsText.of(directory))
        : values.get(name);
  }

  /** A null value is one that is not known. */
  void set(String name, @Nullable Word value, boolean export) {
    values.remove(name);
    if (value != null && value.isFixed() && values.size() < MAX_KNOWN) {
      values.put(name, value);
    }
    if (name.equals("IFS")) {
      splitsUsually = false;
    } else if (export || environment.containsKey(name) || Catalogue.hijacks(name)) {
      if (exported.add(name) && exported.size() > MAX_KNOWN) {
        throw new TooComplexException("it exports more than " + MAX_KNOWN + " variables");
      }
    }
  }

  /** After code that may have set anything. */
  void forgetValues() {
    values.keySet().removeIf(name -> !INHERITED.contains(name) && !name.equals("TMPDIR"));
  }

  boolean splitsUsually() {
    return splitsUsually;
  }

  Set<String> functions() {
    return functions;
  }

  @Nullable Path directory() {
    return directory;
  }

  void moveTo(@Nullable Word target) {
    Path from = directory;
    if (target == null || !target.isLiteral() || target.text().indexOf('\0') >= 0) {
      directory = null;
    } else if (target.text().equals("-")) {
      directory = previous;
    } else {
      directory = resolve(from, target.text());
    }
    previous = from;
  }

  private static @Nullable Path resolve(@Nullable Path from, String target) {
    try {
      Path path = OsText.path(target);
      return path.isAbsolute()
          ? path.normalize()
          : from == null ? null : from.resolve(path).normalize();
    } catch (InvalidPathException e) {
      return null;
    }
  }

  CommandStep step(List<Word> words, List<FileUse> files, CommandStep.Trait... more) {
    Set<CommandStep.Trait> all = new HashSet<>(traits);
    all.addAll(Arrays.asList(more));
    return new CommandStep(words, List.copyOf(exported), directory, files, all, null);
  }
}
