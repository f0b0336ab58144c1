package dev.plinth.profiles.catalogue;

import dev.plinth.profiles.rules.Words;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What the built-in catalogue says about one program. */
public final class KnownProgram {
  /** A pattern and its class. The program is as the catalogue spells it, which may be a path. */
  record Entry(Effect effect, String program, CommandPattern pattern) {}

  private static final KnownProgram STRANGER = new KnownProgram("");
  private static final Map<String, KnownProgram> SEEN = new ConcurrentHashMap<>();

  private final String name;
  private final List<Entry> entries = new ArrayList<>();
  private final List<CommandPattern> runners = new ArrayList<>();
  private final List<CommandPattern> launchers = new ArrayList<>();
  private final List<CommandPattern> fileOperations = new ArrayList<>();
  private final List<CommandPattern> projectWork = new ArrayList<>();
  private final Map<CommandPattern, QueryLanguage> clients = new LinkedHashMap<>();
  private final List<List<String>> spellings = new ArrayList<>();
  private final Set<String> valued = new HashSet<>();
  private final List<String> credentials = new ArrayList<>();
  private final Set<String> sections = new HashSet<>();

  private KnownProgram(String name) {
    this.name = name;
    for (CatalogueFile.Line line : CatalogueFile.BUILT_IN.linesOf(name)) {
      sections.add(line.section());
      switch (line.section()) {
        case "values" -> valued.addAll(line.terms());
        case "credentials" -> credentials.addAll(line.terms());
        case "runners" -> runners.add(new CommandPattern(line.terms()));
        case "launchers" -> launchers.add(new CommandPattern(line.terms()));
        case "file-operations" -> fileOperations.add(new CommandPattern(line.terms()));
        case "project-work" -> projectWork.add(new CommandPattern(line.terms()));
        case "spellings" -> spellings.add(line.terms());
        case "sql-clients" -> clients.put(new CommandPattern(line.terms()), QueryLanguage.SQL);
        case "redis-clients" -> clients.put(new CommandPattern(line.terms()), QueryLanguage.REDIS);
        case "mongo-clients" -> clients.put(new CommandPattern(line.terms()), QueryLanguage.MONGO);
        case "needs-root", "needs-containment", "targets", "interpreters", "script-runners" -> {}
        default -> {
          Effect effect = Effect.valueOf(line.section().toUpperCase(Locale.ROOT).replace('-', '_'));
          entries.add(new Entry(effect, line.program(), new CommandPattern(line.terms())));
        }
      }
    }
  }

  /** Looks a program up by any path to it, and with any version such as {@code python3.12}. */
  public static KnownProgram named(String word) {
    String name = Words.programName(word);
    int end = name.length();
    while (end > 1 && "0123456789.-".indexOf(name.charAt(end - 1)) >= 0) {
      end--;
    }
    String family = name.substring(0, name.indexOf('.') + 1) + "*";
    for (String candidate : List.of(name, name.substring(0, end), family)) {
      KnownProgram known = SEEN.get(candidate);
      if (known == null && !CatalogueFile.BUILT_IN.linesOf(candidate).isEmpty()) {
        known = new KnownProgram(candidate);
        SEEN.put(candidate, known);
      }
      if (known != null) {
        return known;
      }
    }
    return STRANGER;
  }

  /** The name without folder or version; empty for a program that is not listed. */
  public String name() {
    return name;
  }

  public CommandArguments parse(List<String> words) {
    return new CommandArguments(words, valued);
  }

  /** Paths that start with {@code ~/}, and variables that start with {@code $}. */
  public List<String> credentials() {
    return Collections.unmodifiableList(credentials);
  }

  public boolean needsRoot() {
    return sections.contains("needs-root");
  }

  /** Whether it is a safe read only because nothing is writable while it runs. */
  public boolean needsContainment() {
    return sections.contains("needs-containment");
  }

  public boolean isInterpreter() {
    return sections.contains("interpreters");
  }

  public boolean isFileOperation(CommandArguments command) {
    return fileOperations.stream().anyMatch(each -> each.matches(command, order(false), Set.of()));
  }

  /**
   * Whether it installs the project's dependencies, enters its environment or starts its server.
   */
  public boolean isProjectWork(CommandArguments command) {
    return projectWork.stream().anyMatch(each -> each.matches(command, order(false), Set.of()));
  }

  /** The script of package.json that the command would run, if there is one; else empty. */
  public String packageScript(CommandArguments command) {
    boolean bare = sections.contains("script-runners");
    String first = command.operand(0);
    if (!bare && !name.equals("npm")) {
      return "";
    }
    if (first.equals("run") || first.equals("run-script")) {
      return command.operand(1);
    }
    return bare || first.equals("start") ? first : "";
  }

  /** Where the command that this one runs begins, as in {@code uv run pytest}; else zero. */
  public int innerStart(CommandArguments command) {
    for (CommandPattern runner : runners) {
      if (runner.operandCount() < command.operandIndexes().size()) {
        int start = command.operandIndexes().get(runner.operandCount());
        CommandArguments before = parse(command.words().subList(0, start));
        if (runner.matches(before, CommandPattern.Order.EXACT, Set.of())) {
          return start;
        }
      }
    }
    return 0;
  }

  /** Whether it may take a query, or start a command that does. */
  public boolean mayReachDatabases() {
    return !clients.isEmpty() || !runners.isEmpty() || !launchers.isEmpty();
  }

  /** The language of the queries that the command takes, or null if it is no database client. */
  public @Nullable QueryLanguage queryLanguage(CommandArguments command) {
    for (Map.Entry<CommandPattern, QueryLanguage> client : clients.entrySet()) {
      if (client.getKey().matches(command, order(true), Set.of())) {
        return client.getValue();
      }
    }
    return null;
  }

  /** The first word at which a command that this one starts can begin; else zero. */
  public int launchedFrom(CommandArguments command) {
    int start = innerStart(command);
    for (CommandPattern launcher : launchers) {
      if (start == 0
          && launcher.operandCount() < command.operandIndexes().size()
          && launcher.matches(command, CommandPattern.Order.EXACT, Set.of())) {
        start = command.operandIndexes().get(launcher.operandCount());
      }
    }
    return start;
  }

  OptionSpellings spellings(String subcommand) {
    return new OptionSpellings(spellings, subcommand);
  }

  Set<String> valued() {
    return valued;
  }

  List<Entry> entries() {
    return entries;
  }

  /** How operands line up for a pattern, given whether a match makes the call stricter. */
  CommandPattern.Order order(boolean restricts) {
    if (sections.contains("targets")) {
      return CommandPattern.Order.ANY;
    }
    return restricts && valued.isEmpty()
        ? CommandPattern.Order.PAST_VALUES
        : CommandPattern.Order.EXACT;
  }
}
