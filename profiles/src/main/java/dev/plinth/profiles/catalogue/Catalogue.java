package dev.plinth.profiles.catalogue;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.paths.Glob;
import dev.plinth.profiles.rules.Rule;
import dev.plinth.profiles.rules.Words;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Classifies commands by the built-in list and a profile's additions. */
public final class Catalogue {
  private static final Set<String> SYSTEM_FOLDERS =
      Set.of("/bin/", "/sbin/", "/usr/bin/", "/usr/sbin/", "/usr/local/bin/", "/opt/homebrew/bin/");
  private static final int MAX_RUNNERS = 8;

  private final List<KnownProgram.Entry> added = new ArrayList<>();

  public Catalogue(Profile profile) {
    add(Effect.SAFE_READ, profile.texts(Key.SAFE_READ_COMMANDS));
    add(Effect.ROUTINE, profile.texts(Key.ROUTINE_COMMANDS));
    add(Effect.FLAGGED, profile.texts(Key.ALWAYS_ASK_COMMANDS));
  }

  private void add(Effect effect, List<String> patterns) {
    for (String text : patterns) {
      // People also write these the way they write a prefix rule.
      List<String> terms = Words.split(text.endsWith(":*") ? text.replace(":*", "") : text);
      if (!terms.isEmpty()) {
        CommandPattern pattern = new CommandPattern(terms.subList(1, terms.size()));
        for (String program : CommandPattern.alternatives(terms.get(0))) {
          added.add(new KnownProgram.Entry(effect, program, pattern));
        }
      }
    }
  }

  /**
   * The most severe class that fits the command, or null if none does.
   *
   * @param unknown the indexes of words whose value is not known
   */
  public @Nullable Effect classify(List<String> words, Set<Integer> unknown) {
    Effect effect = classifyOne(words, unknown);
    List<List<String>> layers = layers(words);
    if (layers.size() == 1 || (effect != null && effect != Effect.UNCLEAR)) {
      Effect inner = layers.size() == 1 ? null : classifyOne(layers.get(1), Set.of());
      return effect != null && inner != null && inner.alwaysAsks()
          ? effect.orGraver(inner)
          : effect;
    }
    List<String> innermost = layers.get(layers.size() - 1);
    Set<Integer> shifted = new HashSet<>();
    for (int index : unknown) {
      shifted.add(index - (words.size() - innermost.size()));
    }
    Effect inner = classifyOne(innermost, shifted);
    // A runner may install or build before it runs anything.
    return inner == null ? effect : inner.orGraver(Effect.ROUTINE);
  }

  /** The command, then each that a runner such as {@code npx} starts within it. */
  public static List<List<String>> layers(List<String> words) {
    List<List<String>> layers = new ArrayList<>(List.of(words));
    for (List<String> outer = words; layers.size() < MAX_RUNNERS; ) {
      KnownProgram program = KnownProgram.named(outer.get(0));
      int start = program.innerStart(program.parse(outer));
      if (start == 0) {
        break;
      }
      outer = new ArrayList<>(outer.subList(start, outer.size()));
      int version = outer.get(0).lastIndexOf('@');
      outer.set(0, version > 0 ? outer.get(0).substring(0, version) : outer.get(0));
      layers.add(outer);
    }
    return layers;
  }

  private @Nullable Effect classifyOne(List<String> words, Set<Integer> unknown) {
    String path = words.get(0);
    KnownProgram program = KnownProgram.named(path);
    boolean onlyAsksAbout =
        words.size() == 2 && (words.get(1).equals("--version") || words.get(1).equals("--help"));
    if (onlyAsksAbout && !program.name().isEmpty() && isSystemProgram(path)) {
      return Effect.SAFE_READ;
    }
    List<KnownProgram.Entry> entries = new ArrayList<>(program.entries());
    for (KnownProgram.Entry entry : added) {
      if (sameProgram(entry.program(), path)) {
        entries.add(entry);
      }
    }
    CommandArguments arguments = program.parse(words);
    Effect worst = null;
    boolean mayBeWorse = false;
    for (KnownProgram.Entry entry : entries) {
      boolean restricts = entry.effect().compareTo(Effect.UNKNOWN) >= 0;
      CommandPattern.Order order = program.order(restricts);
      if (restricts
          ? entry.effect() == Effect.DATABASE && arguments.has("--help")
          : !vouchesFor(entry, path)) {
        continue;
      }
      if (entry.pattern().matches(arguments, order, Set.of())) {
        worst = worst == null ? entry.effect() : worst.orGraver(entry.effect());
      } else if (entry.effect().compareTo(Effect.CHANGE) >= 0 && !unknown.isEmpty()) {
        mayBeWorse |= entry.pattern().matches(arguments, order, unknown);
      }
    }
    // The git gate sees the real arguments, so git that already may write gains nothing here.
    if (mayBeWorse && worst != Effect.GIT) {
      return worst == null ? Effect.UNCLEAR : worst.orGraver(Effect.UNCLEAR);
    }
    return worst;
  }

  /** Whether a mild entry speaks for the program at this path, and not just for its name. */
  private static boolean vouchesFor(KnownProgram.Entry entry, String path) {
    if (isSystemProgram(path) || path.equals(entry.program())) {
      return true;
    }
    String folder = "/" + folderOf(path).replace('\\', '/');
    boolean toolFolder =
        folder.endsWith("/bin/") || folder.endsWith("/.bin/") || folder.endsWith("/Scripts/");
    return entry.effect() == Effect.ROUTINE && (toolFolder || entry.program().startsWith("./"));
  }

  /**
   * Whether a deny or ask rule names the command, however its program and flags are spelt.
   *
   * @param unknown the indexes of words that are taken to be whatever the rule names
   */
  public static boolean restricts(Rule rule, List<String> words, Set<Integer> unknown) {
    if (rule.matchesCommand(words)) {
      return true;
    }
    List<String> wanted = rule.words();
    List<String> plain = new ArrayList<>(words);
    boolean same = sameProgram(wanted.get(0), words.get(0));
    plain.set(0, same ? wanted.get(0) : Words.programName(words.get(0)));
    if (!same) {
      return rule.matchesCommand(plain);
    }
    KnownProgram program = KnownProgram.named(words.get(0));
    CommandArguments arguments = program.parse(plain);
    if (!arguments.operandIndexes().isEmpty()) {
      List<String> withoutGlobalFlags = new ArrayList<>(plain);
      withoutGlobalFlags.subList(1, arguments.operandIndexes().get(0)).clear();
      if (rule.matchesCommand(withoutGlobalFlags)) {
        return true;
      }
    }
    return rule.matchesCommand(plain) || new OptionMatcher(program, rule).matches(plain, unknown);
  }

  /** Whether the built-in list has the command as one that wipes a database. */
  public static boolean wipesDatabase(List<String> words) {
    KnownProgram program = KnownProgram.named(words.get(0));
    CommandArguments arguments = program.parse(words);
    return !arguments.has("--help")
        && program.entries().stream()
            .filter(entry -> entry.effect() == Effect.DATABASE)
            .anyMatch(entry -> entry.pattern().matches(arguments, program.order(true), Set.of()));
  }

  private static boolean sameProgram(String one, String other) {
    String name = Words.programName(one);
    return name.equals(Words.programName(other))
        || (!name.isEmpty() && name.equals(KnownProgram.named(other).name()));
  }

  /** Whether the word is a bare name, or a path into a folder that only the system fills. */
  public static boolean isSystemProgram(String word) {
    String folder = folderOf(word);
    return folder.isEmpty() || SYSTEM_FOLDERS.contains(folder);
  }

  private static String folderOf(String word) {
    return word.substring(0, Math.max(word.lastIndexOf('/'), word.lastIndexOf('\\')) + 1);
  }

  /** Whether allow rules and grants hold with this variable set. */
  public static boolean isHarmless(String variable) {
    return isListed("harmless-variables", variable);
  }

  /** Whether the variable can make a known program run other code. */
  public static boolean hijacks(String variable) {
    return isListed("hijacking-variables", variable);
  }

  private static boolean isListed(String section, String variable) {
    for (String pattern : CatalogueFile.BUILT_IN.variables(section)) {
      if (Glob.matches(pattern, variable)) {
        return true;
      }
    }
    return false;
  }
}
