package dev.plinth.profiles.rules;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Spelling;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.network.HostPattern;
import dev.plinth.profiles.paths.Glob;
import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** {@code tool}, {@code tool(exact)}, {@code tool(prefix:*)} or {@code tool(glob)}. */
public final class Rule {
  private static final String PREFIX_MARK = ":*";
  private static final int SSH_PORT = 22;
  private static final List<String> METHODS =
      List.of("GET", "HEAD", "OPTIONS", "POST", "PUT", "PATCH", "DELETE");

  private final String text;
  private final Tool tool;
  private final String pattern;
  private final boolean prefix;
  private final List<String> words;
  private final @Nullable HostPattern host;
  private final @Nullable String method;

  private Rule(String text, Tool tool, String inBrackets) {
    this.text = text;
    this.tool = tool;
    String[] parts = tool == Tool.FETCH ? inBrackets.split("(?<=^[A-Za-z]{1,20})\\s+", 2) : null;
    String written = parts == null ? inBrackets : parts[parts.length - 1];
    method = parts != null && parts.length == 2 ? methodNamed(parts[0]) : null;
    prefix = written.endsWith(PREFIX_MARK);
    pattern = prefix ? written.substring(0, written.length() - PREFIX_MARK.length()) : written;
    if (pattern.isBlank()) {
      throw new PlinthException(
          "the rule " + text + " has no pattern. To match every call, write just " + tool + ".");
    }
    words = tool == Tool.SH ? List.copyOf(Words.split(pattern)) : List.of();
    host = tool == Tool.FETCH ? HostPattern.parse(authorityOf(pattern)) : null;
  }

  /**
   * Reads a rule as a profile has it.
   *
   * @throws PlinthException naming what is wrong with it
   */
  public static Rule parse(String text) {
    String rule = text.strip();
    int open = rule.indexOf('(');
    if (open < 0 && rule.indexOf(' ') < 0) {
      return new Rule(rule, Tool.parse(rule), "*");
    }
    if (open < 0 || !rule.endsWith(")")) {
      throw new PlinthException(
          text + " is not a rule. Write tool(pattern), such as sh(git push:*) or write(**/*.pem).");
    }
    String pattern = rule.substring(open + 1, rule.length() - 1).strip();
    return new Rule(rule, Tool.parse(rule.substring(0, open).strip()), pattern);
  }

  public Tool tool() {
    return tool;
  }

  /** The words of a command rule, without the mark that makes it a prefix. */
  public List<String> words() {
    return words;
  }

  public boolean isPrefix() {
    return prefix;
  }

  /** Whether it can match more than one command. */
  public boolean isOpen() {
    return prefix || pattern.indexOf('*') >= 0;
  }

  public boolean matchesCommand(List<String> command) {
    if (tool != Tool.SH) {
      return false;
    }
    if (pattern.indexOf('*') >= 0) {
      String glob = String.join(" ", words);
      String line = String.join(" ", command);
      // "git push *" is meant to cover a bare "git push" too.
      return Glob.matches(glob, line)
          || ((prefix || glob.endsWith(" *"))
              && Glob.matches(prefix ? glob + " *" : glob, line + " "));
    }
    return prefix
        ? command.size() >= words.size() && command.subList(0, words.size()).equals(words)
        : command.equals(words);
  }

  /**
   * Whether the pattern names the path or a folder above it. A relative pattern starts at the
   * workspace, and one without a slash matches at any depth.
   *
   * @param restricts true for deny and ask rules, which ignore letter case, and whose unanchored
   *     patterns also reach outside the workspace
   */
  public boolean matchesPath(String path, String workspace, String home, boolean restricts) {
    String glob = slashed(pattern) + (prefix ? "*" : "");
    String base = workspace;
    if (glob.equals("~") || glob.startsWith("~/")) {
      base = home;
      glob = glob.substring(1);
    } else if (glob.startsWith("/") || glob.startsWith(":/", 1)) {
      base = "";
    } else if (glob.startsWith("**") || glob.lastIndexOf('/', glob.length() - 2) < 0) {
      base = restricts || glob.equals("*") ? "" : workspace;
      glob = "**/" + glob;
    }
    List<String> start = names(base, restricts);
    List<String> parts = names(glob + "/**", restricts);
    while (parts.get(0).equals("..") && !start.isEmpty()) {
      parts.remove(0);
      start.remove(start.size() - 1);
    }
    List<String> names = names(path, restricts);
    return names.size() >= start.size()
        && names.subList(0, start.size()).equals(start)
        && Glob.matchesPath(parts, names.subList(start.size(), names.size()));
  }

  /** Whether a fetch rule names a method that changes something. */
  public boolean namesChange() {
    return method != null && METHODS.indexOf(method) >= METHODS.indexOf("POST");
  }

  /** Whether a fetch rule has a method or a path, so that each request must be seen. */
  public boolean tellsRequestsApart() {
    int slash = pattern.indexOf('/', afterScheme(pattern));
    String path = slash < 0 ? "/*" : pattern.substring(slash) + (prefix ? "*" : "");
    return host != null && (method != null || !path.matches("/\\*+"));
  }

  /** Whether a fetch rule is about the web requests to that host. */
  public boolean concerns(Endpoint endpoint) {
    return host != null && host.matches(endpoint) && endpoint.port() != SSH_PORT;
  }

  /** As {@link #matchesUrl}, and the method too if the rule has one. GET includes HEAD. */
  public boolean matchesRequest(String verb, String scheme, Endpoint endpoint, String path) {
    boolean named =
        method == null
            || (endpoint.port() != SSH_PORT
                && (method.equalsIgnoreCase(verb)
                    || (method.equals("GET") && verb.equalsIgnoreCase("HEAD"))));
    return named && matchesAddress(scheme, endpoint, path);
  }

  /**
   * Whether a GET matches: the pattern names the host and, if it has them, the scheme and path.
   *
   * @param path what follows the host in the URL, with dot segments resolved
   */
  public boolean matchesUrl(String scheme, Endpoint endpoint, String path) {
    return matchesRequest("GET", scheme, endpoint, path);
  }

  private boolean matchesAddress(String scheme, Endpoint endpoint, String path) {
    if (host == null || !host.matches(endpoint)) {
      return false;
    }
    int start = afterScheme(pattern);
    if (start > 0 && !Glob.matches(pattern.substring(0, start), scheme + "://")) {
      return false;
    }
    int slash = pattern.indexOf('/', start);
    return slash < 0 || Glob.matches(pattern.substring(slash) + (prefix ? "*" : ""), path);
  }

  private static String methodNamed(String word) {
    List<String> names = METHODS.stream().map(name -> name.toLowerCase(Locale.ROOT)).toList();
    return Spelling.choose("method", word.toLowerCase(Locale.ROOT), names).toUpperCase(Locale.ROOT);
  }

  private static String authorityOf(String url) {
    int start = afterScheme(url);
    int slash = url.indexOf('/', start);
    return url.substring(start, slash < 0 ? url.length() : slash);
  }

  private static int afterScheme(String url) {
    return url.contains("://") ? url.indexOf("://") + 3 : 0;
  }

  private static String slashed(String path) {
    return path.replace(File.separatorChar, '/');
  }

  private static List<String> names(String path, boolean fold) {
    List<String> names = new ArrayList<>();
    for (String name : slashed(fold ? path.toLowerCase(Locale.ROOT) : path).split("/", -1)) {
      if (!name.isEmpty() && !name.equals(".")) {
        names.add(name);
      }
    }
    return names;
  }

  @Override
  public String toString() {
    return text;
  }
}
