package dev.plinth.supervisor.pipeline.windows;

import dev.plinth.profiles.paths.Glob;
import dev.plinth.supervisor.base.windows.PathSyntax;
import dev.plinth.supervisor.base.windows.WindowsLocation;
import dev.plinth.supervisor.pipeline.bash.FileUse;
import dev.plinth.supervisor.pipeline.bash.TooComplexException;
import dev.plinth.supervisor.pipeline.bash.Word;
import dev.plinth.supervisor.pipeline.windows.syntax.Token;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Collects the files that one statement touches, as absolute paths with wildcards expanded. */
final class Targets {
  private static final int MAX_MATCHES = 10_000;
  private static final Pattern FILE_PROVIDER =
      Pattern.compile("(?i)^(Microsoft\\.PowerShell\\.Core\\\\)?FileSystem::");
  private static final Pattern OTHER_DRIVE = Pattern.compile("(?s)[^\\\\/:]{2,}:.*|.*::.*");
  private static final Pattern WILDCARD = Pattern.compile("[*?<>]");

  private final StatementContext place;
  private final boolean powerShell;
  private final List<FileUse> uses = new ArrayList<>();
  private boolean certain = true;

  Targets(StatementContext place, boolean powerShell) {
    this.place = place;
    this.powerShell = powerShell;
  }

  List<FileUse> uses() {
    return uses;
  }

  /** Whether the files are all that is read, and all on this machine. */
  boolean certain() {
    return certain;
  }

  void add(FileUse.Kind kind, Token token) {
    locate(token).forEach(path -> uses.add(new FileUse(kind, path)));
  }

  void add(CommandEntry entry, Binding binding) {
    for (Binding.Operand operand : binding.operands()) {
      Token token = operand.token();
      switch (operand.role()) {
        case LIST, ENTER -> locate(token);
        case READ -> read(token);
        case TREE -> {
          read(token, place::inWorkspace);
          // In git, REVISION:FILE shows a file that no path here names.
          certain &= token.text().indexOf(':', 2) < 0;
        }
        case COPY -> add(FileUse.Kind.READ, token);
        case WRITE ->
            add(
                entry.name().equals("md") ? FileUse.Kind.MAKE_DIRECTORY : FileUse.Kind.WRITE,
                under(binding, operand));
        case DELETE -> delete(token, !entry.name().equals("rd"));
        case MOVE -> add(FileUse.Kind.MOVE_AWAY, token);
        case RENAME ->
            binding
                .all(Role.MOVE)
                .forEach(old -> add(FileUse.Kind.REPLACE, join(old, "\\..\\", token)));
        // Within the workspace, a new name for a file is judged as a change to it.
        case LINK ->
            locate(token).stream()
                .filter(path -> path.isLiteral() && place.inWorkspace(path.text()))
                .forEach(path -> uses.add(new FileUse(FileUse.Kind.WRITE, path)));
        case INTO, SWITCH, PATTERN, TEXT -> {}
      }
    }
    if (entry.has(Role.INTO)) {
      List<Token> named = binding.all(Role.INTO);
      List<Word> sources =
          Stream.of(Role.COPY, Role.MOVE)
              .flatMap(role -> binding.all(role).stream())
              .flatMap(token -> locate(token).stream())
              .toList();
      for (Word target : locate(named.isEmpty() ? Token.literal(".") : named.get(0))) {
        for (Word source : sources) {
          // The pipeline cuts a source's name off at a slash. A copy writes through a link.
          Word slashed = new Word(source.text().replace('\\', '/'), source.form());
          uses.add(new FileUse(FileUse.Kind.REPLACE, target, slashed));
          uses.add(new FileUse(FileUse.Kind.WRITE, target, slashed));
        }
        if (sources.isEmpty()) {
          uses.add(new FileUse(FileUse.Kind.WRITE, target));
        }
      }
    }
  }

  /** Each file that the word may name. The null device is none. */
  List<Word> locate(Token token) {
    String spelling =
        powerShell ? FILE_PROVIDER.matcher(token.text()).replaceFirst("") : token.text();
    if (powerShell && spelling.matches("~([\\\\/].*)?")) {
      spelling = place.variables().get("USERPROFILE") + spelling.substring(1);
    }
    if (!token.known()) {
      certain = false;
      return List.of(Word.unknown(token.text()));
    }
    // Env:, HKLM: and the like are no files, yet they read like streams of one.
    certain &=
        !powerShell
            || !(OTHER_DRIVE.matcher(spelling).matches() || spelling.matches("(?s).*[\\[`].*"));
    Set<String> found = new LinkedHashSet<>();
    for (String directory : place.directories()) {
      found.addAll(
          expand(powerShell ? spelling.replaceAll("\\[[^]\\\\]*]", "?") : spelling, directory));
    }
    List<Word> words = new ArrayList<>();
    for (String path : found) {
      WindowsLocation location = place.paths().resolve(path, place.workspace()).location();
      certain &= location instanceof WindowsLocation.Local || location.path().equals("NUL");
      if (!(location instanceof WindowsLocation.Device)) {
        words.add(Word.literal(path));
      }
    }
    return words;
  }

  private void read(Token token) {
    // Outside PowerShell a wildcard also matches short names, which are not listed.
    certain &= powerShell || !WILDCARD.matcher(token.text()).find();
    read(token, path -> !place.isFolder(path));
  }

  private void read(Token token, Predicate<String> plain) {
    for (Word path : locate(token)) {
      certain &= path.isLiteral() && plain.test(path.text());
      uses.add(new FileUse(FileUse.Kind.READ, path));
    }
  }

  /** All but rd may empty the folder that a junction leads to. */
  private void delete(Token token, boolean entersLinks) {
    for (Word path : locate(token)) {
      uses.add(new FileUse(FileUse.Kind.DELETE_TREE, path));
      // No broker judges the files below one by one, so it counts as moving them all away.
      uses.add(new FileUse(FileUse.Kind.MOVE_AWAY, path));
      String reached = place.paths().resolve(path.text(), place.workspace()).location().path();
      if (entersLinks && path.isLiteral() && !reached.equalsIgnoreCase(path.text())) {
        uses.add(new FileUse(FileUse.Kind.DELETE_TREE, Word.literal(reached)));
      }
    }
  }

  /** New-Item's Name lies under its Path. */
  private static Token under(Binding binding, Binding.Operand operand) {
    return !operand.parameter().equals("Name")
        ? operand.token()
        : binding.operands().stream()
            .filter(other -> other.parameter().equals("Path"))
            .map(folder -> join(folder.token(), "\\", operand.token()))
            .findFirst()
            .orElse(operand.token());
  }

  private static Token join(Token first, String between, Token second) {
    if (PathSyntax.isAbsolute(second.text())) {
      return second;
    }
    return new Token(
        first.text() + between + second.text(),
        first.known() && second.known() ? Token.Kind.LITERAL : Token.Kind.UNKNOWN);
  }

  /** A pattern that matches nothing still shows the folder that it aims at. */
  private List<String> expand(String spelling, String directory) {
    List<String> matches = new ArrayList<>();
    match(spelling.replace('/', '\\'), directory, matches, new AtomicInteger());
    return matches;
  }

  private void match(String spelling, String directory, List<String> matches, AtomicInteger work) {
    if (work.incrementAndGet() > MAX_MATCHES) {
      throw new TooComplexException("a wildcard matches more than " + MAX_MATCHES + " files");
    }
    Matcher wildcard = WILDCARD.matcher(spelling);
    if (!wildcard.find(spelling.matches("(?s)\\\\[\\\\?]\\?\\\\.*") ? 4 : 0)) {
      WindowsLocation location = PathSyntax.parse(spelling, directory);
      matches.add(
          location instanceof WindowsLocation.Unknown
                  && !PathSyntax.isAbsolute(spelling)
                  && spelling.indexOf(':') != 1
              ? directory + '\\' + spelling
              : location.path());
      return;
    }
    String folder = spelling.substring(0, spelling.lastIndexOf('\\', wildcard.start()) + 1);
    int end = (spelling + '\\').indexOf('\\', wildcard.start());
    String segment = spelling.substring(folder.length(), end);
    String pattern = segment.toLowerCase(Locale.ROOT).replace('<', '*').replace('>', '?');
    List<String> names =
        place.paths().list(folder.isEmpty() ? "." : folder, directory).stream()
            .filter(
                name ->
                    Glob.matchesName(pattern, name.toLowerCase(Locale.ROOT))
                        || (pattern.endsWith(".*")
                            && Glob.matchesName(pattern, name.toLowerCase(Locale.ROOT) + ".")))
            .toList();
    for (String name :
        names.isEmpty() ? List.of(WILDCARD.matcher(segment).replaceAll("_")) : names) {
      match(folder + name + spelling.substring(end), directory, matches, work);
    }
  }
}
