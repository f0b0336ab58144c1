package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Guarantee;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.FileUse;
import dev.plinth.supervisor.pipeline.bash.FileUse.Kind;
import dev.plinth.supervisor.pipeline.bash.PosixPaths;
import dev.plinth.supervisor.pipeline.bash.TooComplexException;
import dev.plinth.supervisor.pipeline.bash.Word;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds what the files that a call names mean for it: secrets, the floor and someone's work. */
final class FileInspector {
  private static final int MAX_PATHS = 50_000;

  private final DecisionContext context;
  private final WordPaths places;
  private final Findings findings;
  private final @Nullable DataLossCheck assessor;
  private final Set<Path> movedAway = new HashSet<>();
  private int paths;

  /** Takes no assessor in a mode where losing work makes no difference to the decision. */
  FileInspector(
      DecisionContext context,
      WordPaths places,
      Findings findings,
      @Nullable DataLossCheck assessor) {
    this.context = context;
    this.places = places;
    this.findings = findings;
    this.assessor = assessor;
  }

  /** A call of the read or write tool, which the supervisor itself performs. */
  void inspectTool(Call call) {
    Tool tool = call.tool();
    Path path = places.locate(call.subject(), call.directory(), true);
    if (path == null) {
      (tool == Tool.READ ? findings.refusals : findings.trespasses).add(nowhere(call.subject()));
      return;
    }
    String name = OsText.of(path);
    findings.shown = name;
    RuleTarget target = new RuleTarget.File(tool, name, context);
    addTargets(tool, call.subject(), call.directory(), path);
    if (!HostSystem.WINDOWS.isCurrent()
        && PosixPaths.reachesIntoProcess(call.directory().resolve(OsText.path(call.subject())))) {
      findings.refusals.add(
          new Denial(
              tool == Tool.READ ? Denial.Kind.READ : Denial.Kind.WRITE,
              Findings.brief(call.subject()),
              "secret",
              "it leads into a process, whose variables and open files may hold credentials",
              "Name the file by its own path."));
    }
    if (tool == Tool.READ) {
      note(findings.refusals, context.files().judgeRead(name));
      findings.parts.add(new CallPart(tool, name, Effect.READ, "it reads " + name, target, false));
    } else {
      judgeChange(path, Kind.WRITE, false);
      findings.parts.add(
          new CallPart(tool, name, Effect.WRITE, "it writes " + name, target, false));
    }
  }

  /** How far the files of a step could be followed. */
  enum Reach {
    /** It changes nothing, or only private temp. */
    SCRATCH,
    KNOWN,
    /** It changes a package cache, which undo does not record. */
    UNRECORDED,
    UNKNOWN_READ,
    UNKNOWN_CHANGE
  }

  Reach inspect(CommandStep step) {
    Reach reach = Reach.SCRATCH;
    for (FileUse use : step.files()) {
      Reach own = inspect(step, use);
      reach = own.compareTo(reach) > 0 ? own : reach;
    }
    return reach;
  }

  private Reach inspect(CommandStep step, FileUse use) {
    boolean mention = use.kind() == Kind.MENTION;
    List<String> names =
        mention && !use.path().isLiteral() ? List.of() : names(use, step.directory());
    if (names == null) {
      return unresolved(step, use);
    }
    Reach reach = Reach.SCRATCH;
    Path directory = places.orWorkspace(step.directory());
    boolean follows =
        use.kind().compareTo(Kind.MAKE_DIRECTORY) <= 0
            || (use.kind() == Kind.REPLACE && step.program().equals("cp"));
    for (String name : names) {
      if (++paths > MAX_PATHS) {
        throw new TooComplexException("it names more than " + MAX_PATHS + " files");
      }
      Path path = places.locate(name, directory, follows);
      if (path == null && use.changes()) {
        findings.trespasses.add(nowhere(name));
      } else if (path == null) {
        reach = mention ? reach : Reach.UNKNOWN_READ;
      } else if (!use.changes()) {
        if (!places.isScratch(path) && (!mention || Files.isRegularFile(path))) {
          addTargets(Tool.READ, name, directory, path);
          judgeRead(OsText.of(path));
        }
      } else if (!places.isScratch(path)
          && (use.kind() != Kind.MAKE_DIRECTORY || !Files.isDirectory(path))) {
        addTargets(Tool.WRITE, name, directory, path);
        change(step, use.kind(), path);
        boolean cache = context.files().zoneOf(OsText.of(path)) == Zone.CACHE;
        reach = cache || reach == Reach.UNRECORDED ? Reach.UNRECORDED : Reach.KNOWN;
      }
    }
    return reach;
  }

  /** A copy or move into a folder touches the source's name within it. */
  private @Nullable List<String> names(FileUse use, @Nullable Path directory) {
    List<String> names = places.names(use.path(), directory);
    Word source = use.source();
    if (names == null || source == null) {
      return names;
    }
    String target = names.get(0);
    Path place = places.locate(target, places.orWorkspace(directory), true);
    if (place == null
        || places.isScratch(place)
        || !(target.endsWith("/") || Files.isDirectory(place))) {
      return names;
    }
    List<String> sources = places.names(source, directory);
    return sources == null
        ? null
        : sources.stream()
            .map(name -> target + "/" + name.replaceAll("/+$", "").replaceAll("(?s).*/", ""))
            .toList();
  }

  private Reach unresolved(CommandStep step, FileUse use) {
    if (!use.changes()) {
      return use.kind() == Kind.READ ? Reach.UNKNOWN_READ : Reach.SCRATCH;
    }
    String start = use.path().knownStart();
    Path folder =
        start.startsWith("/") ? places.locate(start + "x", context.workspace(), true) : null;
    if (folder != null && places.isScratch(folder)) {
      return Reach.SCRATCH;
    }
    boolean guarded = context.host().given().contains(Guarantee.UNDO);
    if (use.kind() == Kind.DELETE_TREE && (step.is(CommandStep.Trait.NESTED) || !guarded)) {
      String reason =
          "`" + Findings.brief(step.toString()) + "` deletes files that cannot be told beforehand";
      findings.parts.add(new CallPart(Tool.SH, findings.shown, Effect.DELETE, reason, null, true));
    } else if (step.words().isEmpty()) {
      String reason =
          "it writes to "
              + Findings.brief(use.path().toString())
              + ", which cannot be told beforehand";
      findings.parts.add(new CallPart(Tool.SH, findings.shown, Effect.UNCLEAR, reason, null, true));
    }
    return Reach.UNKNOWN_CHANGE;
  }

  private void change(CommandStep step, Kind kind, Path path) {
    String name = OsText.of(path);
    boolean allowed = judgeChange(path, kind, true);
    if (step.words().isEmpty()) {
      RuleTarget target = new RuleTarget.File(Tool.WRITE, name, context);
      findings.parts.add(
          new CallPart(Tool.WRITE, name, Effect.WRITE, "it writes " + name, target, true));
    }
    boolean loses =
        kind == Kind.DELETE_TREE
            || ((kind == Kind.DELETE || kind == Kind.REPLACE)
                && !Files.isDirectory(path, LinkOption.NOFOLLOW_LINKS));
    if (allowed && kind == Kind.DELETE_TREE) {
      findings.removedTrees.add(path);
    }
    if (kind == Kind.MOVE_AWAY) {
      movedAway.add(path);
    } else if (allowed && loses && !places.mayBeOwnInVarTmp(path) && !movedAway.contains(path)) {
      askIfWork(step, path, Effect.DELETE, kind == Kind.REPLACE ? "replaces" : "deletes");
    }
  }

  /** Adds an always-ask part if someone's work lies at or below the path. */
  void askIfWork(CommandStep step, Path path, Effect effect, String verb) {
    if (assessor == null || context.files().zoneOf(OsText.of(path)) == Zone.CACHE) {
      return;
    }
    List<String> work = assessor.workIn(path);
    if (!work.isEmpty()) {
      String reason =
          "`%s` %s %s%s, which Plinth did not make and git cannot restore"
              .formatted(
                  Findings.brief(step.toString()),
                  verb,
                  work.get(0),
                  work.size() > 1 ? " and more" : "");
      findings.parts.add(new CallPart(Tool.SH, step.toString(), effect, reason, null, true));
    }
  }

  @Nullable DataLossCheck assessor() {
    return assessor;
  }

  private boolean judgeChange(Path path, Kind kind, boolean inShell) {
    String name = OsText.of(path);
    boolean exists = Files.exists(path, LinkOption.NOFOLLOW_LINKS);
    Act act =
        switch (kind) {
          case MAKE_DIRECTORY -> Act.MAKE_DIRECTORY;
          case MOVE_AWAY -> Act.MOVE_AWAY;
          case DELETE, DELETE_TREE -> Act.REMOVE;
          default -> exists ? Act.MODIFY : Act.CREATE;
        };
    FileRules files = context.files();
    Denial denial =
        inShell && (places.isTemp(name) || places.mayBeOwnInVarTmp(path))
            ? files.judgeTempWrite(name, act)
            : files.judgeWrite(name, act);
    note(findings.trespasses, denial);
    if (context.instructionFiles().test(name)) {
      String reason = "it changes " + name + ", which agents take instructions from";
      findings.parts.add(
          new CallPart(Tool.WRITE, name, Effect.INSTRUCTIONS, reason, null, inShell));
    }
    return denial == null;
  }

  private void judgeRead(String path) {
    Denial denial = context.files().judgeRead(path);
    if (denial == null) {
      return;
    }
    Path file = OsText.path(path);
    boolean granted =
        findings.credentialPaths.stream().anyMatch(root -> file.startsWith(OsText.path(root)));
    boolean substituted =
        context.host().contained() && context.files().layout().substitutes().containsKey(path);
    if (!granted && !substituted) {
      findings.refusals.add(denial);
    }
  }

  /** Rules see a link's own name as well as what it leads to. */
  private void addTargets(Tool tool, String word, Path directory, Path resolved) {
    findings.targets.add(new RuleTarget.File(tool, OsText.of(resolved), context));
    Path named = places.locate(word, directory, false);
    if (named != null) {
      findings.targets.add(new RuleTarget.File(tool, OsText.of(named), context));
    }
  }

  private static void note(List<Denial> list, @Nullable Denial denial) {
    if (denial != null) {
      list.add(denial);
    }
  }

  private static Denial nowhere(String word) {
    return new Denial(
        Denial.Kind.WRITE,
        Findings.brief(word),
        "path",
        "it names no local file",
        "Use the path of a file on this machine.");
  }
}
