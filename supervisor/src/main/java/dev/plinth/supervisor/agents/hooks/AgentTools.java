package dev.plinth.supervisor.agents.hooks;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Tool;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.session.FileToolCalls.Expectation;
import dev.plinth.supervisor.session.SearchReach.Search;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Each agent's tools, and the arguments that tell what they touch. */
final class AgentTools {
  private static final int MAX_PATCHED_FILES = 200;
  private static final Pattern URL = Pattern.compile("(?i)[a-z][a-z0-9+.-]{0,30}://\\S+");

  /** Patch readers trim a line before they look for a marker, so this takes any indentation. */
  private static final Pattern PATCH_MARKER =
      Pattern.compile("(?sUi)\\s*+\\*\\*\\* (Add File|Update File|Delete File|Move to):(.*)");

  private static final Pattern ONLY_PATCH =
      Pattern.compile(
          "(?s)apply_patch <<'(\\w{1,40})'\n(\\*{3} Begin Patch\n.*\n\\*{3} End Patch)\n\\1\n?");

  private enum Kind {
    SHELL,
    SHELL_THAT_STAYS,
    FOREIGN_SHELL,
    READ,
    READ_MANY,
    LIST,
    SEARCH,
    WRITE,
    WRITE_BY_GUESS,
    PATCH,
    FETCH,
    FETCH_BY_PROMPT
  }

  /** For a shell, the arguments name its directory; otherwise, what it acts on. */
  private record Entry(String names, Kind kind, List<String> arguments) {}

  private AgentTools() {}

  private static List<Entry> entries(Agent agent) {
    return switch (agent) {
      case CLAUDE ->
          List.of(
              entry("Bash", Kind.SHELL_THAT_STAYS),
              entry("Monitor", Kind.SHELL),
              entry("PowerShell", Kind.FOREIGN_SHELL),
              entry("Read", Kind.READ, "file_path"),
              entry("Grep", Kind.SEARCH, "path"),
              entry("Glob", Kind.LIST, "path"),
              entry("Write|Edit|MultiEdit", Kind.WRITE, "file_path"),
              entry("NotebookEdit", Kind.WRITE, "notebook_path"),
              entry("WebFetch", Kind.FETCH, "url"));
      case CODEX ->
          List.of(
              entry("Bash", Kind.SHELL, "workdir"),
              entry("view_image", Kind.READ, "path"),
              entry("apply_patch", Kind.PATCH, "command"));
      case GEMINI ->
          List.of(
              entry("run_shell_command", Kind.SHELL, "dir_path", "directory"),
              entry("read_file", Kind.READ, "file_path", "absolute_path"),
              entry("read_many_files", Kind.READ_MANY, "include", "paths"),
              entry("list_directory|glob", Kind.LIST, "dir_path", "path"),
              entry("grep_search|search_file_content", Kind.SEARCH, "dir_path", "path"),
              entry("write_file", Kind.WRITE, "file_path"),
              entry("replace", Kind.WRITE_BY_GUESS, "file_path"),
              entry("web_fetch", Kind.FETCH_BY_PROMPT, "prompt", "url"));
      case OPENCODE ->
          List.of(
              entry("bash", Kind.SHELL, "workdir"),
              entry("read", Kind.READ, "filePath"),
              entry("grep", Kind.SEARCH, "path"),
              entry("glob|list", Kind.LIST, "path"),
              entry("write|edit|multiedit", Kind.WRITE, "filePath"),
              entry("patch|apply_patch", Kind.PATCH, "patchText"),
              entry("webfetch", Kind.FETCH, "url"));
    };
  }

  /** The names of the judged tools, between bars. */
  static String names(Agent agent) {
    return entries(agent).stream().map(Entry::names).collect(Collectors.joining("|"));
  }

  /**
   * Null for a tool that Plinth does not judge.
   *
   * @param contained whether a command that is not rewritten still runs inside the session
   */
  static @Nullable ToolIntent intent(HookPayload payload, Path home, boolean contained) {
    if (contained
        && payload.agent() == Agent.CODEX
        && payload.tool().equals("Bash")
        && !payload.input().fields().containsKey("workdir")
        && isOnlyPatch(payload.argument("command"))) {
      return patch(payload.argument("command"), payload.directory(), home);
    }
    for (Entry entry : entries(payload.agent())) {
      if (List.of(entry.names().split("\\|")).contains(payload.tool())) {
        return intent(entry, payload, home);
      }
    }
    return null;
  }

  /**
   * Codex applies such a text itself, as a call of its patch tool. A shell that ran it would start
   * nothing else: the quotes turn expansion off, and only the last line ends the document.
   */
  private static boolean isOnlyPatch(String command) {
    Matcher whole = ONLY_PATCH.matcher(command);
    return whole.matches() && !whole.group(2).contains(whole.group(1));
  }

  private static ToolIntent intent(Entry entry, HookPayload payload, Path home) {
    Path here = payload.directory();
    List<String> given = payload.arguments(entry.arguments());
    return switch (entry.kind()) {
      case SHELL, SHELL_THAT_STAYS ->
          new ToolIntent.Command(
              payload.argument("command"),
              given.isEmpty() ? here : here.resolve(OsText.path(given.get(0))),
              entry.kind() == Kind.SHELL_THAT_STAYS);
      case FOREIGN_SHELL ->
          throw new PlinthException(
              "the " + payload.tool() + " tool cannot be contained. Use the Bash tool.");
      case READ -> work(files(Tool.READ, some(given, "path"), here, home));
      case READ_MANY -> readMany(some(given, "path"), here, home);
      case LIST -> work(files(Tool.READ, given.isEmpty() ? List.of(".") : given, here, home));
      case SEARCH -> search(given.isEmpty() ? List.of(".") : given, payload, home);
      case WRITE -> write(some(given, "path"), payload, home);
      case WRITE_BY_GUESS -> write(List.of(unguessed(payload)), payload, home);
      case PATCH -> patch(String.join("\n", given), here, home);
      case FETCH -> fetches(given, here);
      case FETCH_BY_PROMPT -> fetches(urlsIn(String.join(" ", given)), here);
    };
  }

  private static ToolIntent search(List<String> paths, HookPayload payload, Path home) {
    // Only the argument that this agent obeys may narrow what is judged.
    String filter =
        switch (payload.agent()) {
          case CLAUDE -> "glob";
          case GEMINI -> payload.tool().equals("grep_search") ? "include_pattern" : "include";
          case CODEX, OPENCODE -> "include";
        };
    List<String> filters = payload.arguments(List.of(filter));
    List<Call> calls = files(Tool.READ, paths, payload.directory(), home);
    List<Search> searches =
        calls.stream().map(call -> SearchGlobs.grep(OsText.path(call.subject()), filters)).toList();
    return new ToolIntent.OwnWork(calls, searches);
  }

  private static ToolIntent readMany(List<String> patterns, Path here, Path home) {
    List<Search> searches = new ArrayList<>();
    patterns.forEach(pattern -> searches.addAll(SearchGlobs.readMany(here, pattern)));
    List<String> paths = new ArrayList<>(patterns);
    searches.forEach(search -> paths.add(OsText.of(search.folder())));
    return new ToolIntent.OwnWork(files(Tool.READ, paths, here, home), searches);
  }

  /**
   * Gemini searches the workspace for a relative name that is not there, and edits what it finds.
   */
  private static String unguessed(HookPayload payload) {
    String name = payload.argument("file_path");
    Path path = OsText.path(name);
    if (!path.isAbsolute()
        && !payload.input().text("old_string").isEmpty()
        && !Files.exists(payload.directory().resolve(path))) {
      throw new PlinthException(
          "there is no " + name + " here, so the call is blocked. Give the file's absolute path.");
    }
    return name;
  }

  private static ToolIntent write(List<String> paths, HookPayload payload, Path home) {
    Map<Call, Expectation> written = new LinkedHashMap<>();
    files(Tool.WRITE, paths, payload.directory(), home)
        .forEach(call -> written.put(call, ExpectedText.of(payload.input())));
    return new ToolIntent.OwnWork(List.copyOf(written.keySet()), List.of(), List.of(), written);
  }

  private static ToolIntent patch(String text, Path here, Path home) {
    Map<String, List<String>> added = new LinkedHashMap<>();
    Set<String> gone = new HashSet<>();
    List<String> deleted = new ArrayList<>();
    String path = "";
    for (String line : (Iterable<String>) Pattern.compile("\n").splitAsStream(text)::iterator) {
      Matcher marker = PATCH_MARKER.matcher(line);
      if (marker.matches()) {
        if (marker.group(1).equalsIgnoreCase("Move to")) {
          gone.add(path);
        }
        path = marker.group(2).replaceFirst("^ ", "").replaceFirst("\r$", "");
        added.put(path, new ArrayList<>());
        gone.remove(path);
        if (marker.group(1).equalsIgnoreCase("Delete File")) {
          deleted.add(trim(path));
          gone.add(path);
        }
        if (added.size() + deleted.size() > MAX_PATCHED_FILES) {
          throw new PlinthException(
              "a patch can name %d files, so the call is blocked. Send it in parts."
                  .formatted(MAX_PATCHED_FILES));
        }
      } else if (line.startsWith("+") && added.containsKey(path)) {
        List<String> lines = added.get(path);
        if (lines.size() < ExpectedText.MAX_FRAGMENTS) {
          lines.add(line);
        }
      }
    }
    Map<Call, Expectation> written = new LinkedHashMap<>();
    for (String name : some(List.copyOf(added.keySet()), "file")) {
      Expectation expected =
          gone.contains(name)
              ? ExpectedText.GONE
              : ExpectedText.containing(added.getOrDefault(name, List.of()));
      files(Tool.WRITE, List.of(name), here, home).forEach(call -> written.put(call, expected));
    }
    return new ToolIntent.OwnWork(List.copyOf(written.keySet()), deleted, List.of(), written);
  }

  /** Agents tidy a path in different ways before they use it, so each reading of it is judged. */
  private static List<Call> files(Tool tool, List<String> paths, Path here, Path home) {
    Set<Path> readings = new LinkedHashSet<>();
    for (String path : paths) {
      for (String spelling : spellings(path)) {
        Path literal = here.resolve(OsText.path(spelling));
        readings.addAll(List.of(literal, literal.normalize()));
        if (spelling.equals("~") || spelling.startsWith("~/")) {
          readings.add(OsText.path(OsText.of(home) + spelling.substring(1)).normalize());
        }
      }
    }
    return readings.stream()
        .map(path -> new Call(tool, OsText.of(path), List.of(), here, Map.of()))
        .toList();
  }

  /** Gemini also drops a leading {@code @}, and takes a file URL or percent escapes. */
  private static Set<String> spellings(String path) {
    String bare = trim(path).replaceFirst("^(@/*|file://)", "");
    Set<String> spellings = new LinkedHashSet<>(List.of(path, trim(path), bare));
    try {
      String decoded = URLDecoder.decode(bare.replace("+", "%2B"), StandardCharsets.UTF_8);
      spellings.add(decoded.replace("\0", ""));
    } catch (IllegalArgumentException e) {
      // A stray % is part of the name for the agent too.
    }
    return spellings;
  }

  /** Wider than {@link String#strip}: JavaScript and Rust also trim no-break spaces. */
  private static String trim(String text) {
    return text.replaceAll("(?U)^[\\s\\uFEFF]++|(?<![\\s\\uFEFF])[\\s\\uFEFF]++\\z", "");
  }

  private static List<String> urlsIn(String prompt) {
    return URL.matcher(prompt)
        .results()
        .map(found -> found.group().replaceFirst("[.,;!?)>\"']{1,8}$", ""))
        .toList();
  }

  private static ToolIntent fetches(List<String> urls, Path here) {
    return work(some(urls, "URL").stream().map(url -> Call.fetch(url, here)).toList());
  }

  private static ToolIntent work(List<Call> calls) {
    return new ToolIntent.OwnWork(calls, List.of());
  }

  private static List<String> some(List<String> found, String what) {
    if (found.isEmpty()) {
      throw HookPayload.malformed("the call names no " + what);
    }
    return found;
  }

  private static Entry entry(String names, Kind kind, String... arguments) {
    return new Entry(names, kind, List.of(arguments));
  }
}
