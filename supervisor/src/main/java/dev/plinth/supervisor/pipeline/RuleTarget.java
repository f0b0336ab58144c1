package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Catalogue;
import dev.plinth.profiles.catalogue.KnownProgram;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.rules.Rule;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.pipeline.bash.CommandStep;
import dev.plinth.supervisor.pipeline.bash.Word;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Something that rules are matched against. */
sealed interface RuleTarget {
  /** For deny and ask rules, which see through every spelling. */
  boolean isRestrictedBy(Rule rule);

  /** As {@link #isRestrictedBy}, if a word that is not known turns out the worst way. */
  default boolean mayBeRestrictedBy(Rule rule) {
    return isRestrictedBy(rule);
  }

  boolean isAllowedBy(Rule rule, boolean contained);

  /** A program and its arguments, of which those at the {@code unknown} indexes are not known. */
  record Program(List<String> words, Set<Integer> unknown, String shown) implements RuleTarget {
    static Program of(CommandStep step) {
      Set<Integer> unknown = new HashSet<>();
      for (int i = 0; i < step.words().size(); i++) {
        Word word = step.words().get(i);
        if (!word.isFixed() && word.knownStart().isEmpty()) {
          unknown.add(i);
        }
      }
      return new Program(Word.texts(step.words()), unknown, step.toString());
    }

    @Override
    public boolean isRestrictedBy(Rule rule) {
      if (rule.tool() == Tool.SH) {
        for (List<String> layer : Catalogue.layers(words)) {
          if (Catalogue.restricts(rule, layer, Set.of())) {
            return true;
          }
        }
      }
      return false;
    }

    @Override
    public boolean mayBeRestrictedBy(Rule rule) {
      return isRestrictedBy(rule)
          || (rule.tool() == Tool.SH
              && !unknown.isEmpty()
              && Catalogue.restricts(rule, words, unknown));
    }

    @Override
    public boolean isAllowedBy(Rule rule, boolean contained) {
      if (rule.tool() != Tool.SH || (!contained && coversAnInterpreter(rule))) {
        return false;
      }
      List<String> bare = new ArrayList<>(words);
      if (Catalogue.isSystemProgram(words.get(0))) {
        bare.set(0, Words.programName(words.get(0)));
      }
      return rule.matchesCommand(words) || rule.matchesCommand(bare);
    }

    private static boolean coversAnInterpreter(Rule rule) {
      List<String> words = rule.words();
      return rule.isOpen()
          && KnownProgram.named(words.get(0).replace("*", "")).isInterpreter()
          && words.stream().skip(1).allMatch(word -> word.matches("[-/][^/]*|\\*"));
    }

    @Override
    public String toString() {
      return "`" + Findings.brief(shown) + "`";
    }
  }

  /** A resolved path. */
  record File(Tool tool, String path, DecisionContext context) implements RuleTarget {
    @Override
    public boolean isRestrictedBy(Rule rule) {
      return matches(rule, true);
    }

    @Override
    public boolean isAllowedBy(Rule rule, boolean contained) {
      return matches(rule, false);
    }

    private boolean matches(Rule rule, boolean restricts) {
      return rule.tool() == tool
          && rule.matchesPath(
              path, OsText.of(context.workspace()), OsText.of(context.home()), restricts);
    }

    @Override
    public String toString() {
      return (tool == Tool.READ ? "reading " : "writing ") + path;
    }
  }

  /** A URL, whose path is as a server would understand it. */
  record Url(String method, String scheme, Endpoint endpoint, String path) implements RuleTarget {
    /** Throws {@link PlinthException} for what is no absolute URL. */
    static Url parse(String request) {
      // The proxy puts the method of a request before its URL.
      int space = request.matches("(?s)[^\\s/:]+ https?://.*") ? request.indexOf(' ') : -1;
      String method = space < 0 ? "GET" : request.substring(0, space);
      String url = request.substring(space + 1);
      Endpoint endpoint = Endpoint.ofUrl(url);
      int start = url.indexOf("://") + 3;
      String rest = url.substring(start).replaceFirst("^[^/?#]*", "").replaceFirst("(?s)#.*", "");
      int query = (rest + "?").indexOf('?');
      Deque<String> names = new ArrayDeque<>();
      for (String name : decoded(rest.substring(0, query)).split("[/\\\\]", -1)) {
        if (name.equals("..")) {
          names.pollLast();
        } else if (!name.equals(".") && !name.isEmpty()) {
          names.add(name);
        }
      }
      boolean folder = !names.isEmpty() && rest.startsWith("/", query - 1);
      String path = "/" + String.join("/", names) + (folder ? "/" : "") + rest.substring(query);
      return new Url(method, url.substring(0, start - 3).toLowerCase(Locale.ROOT), endpoint, path);
    }

    private static String decoded(String path) {
      // A stray % stands for itself, and must not keep the rest from being decoded.
      String escaped = path.replace("+", "%2B").replaceAll("%(?!\\p{XDigit}{2})", "%25");
      return URLDecoder.decode(escaped, StandardCharsets.UTF_8);
    }

    @Override
    public boolean isRestrictedBy(Rule rule) {
      return rule.matchesRequest(method, scheme, endpoint, path);
    }

    @Override
    public boolean isAllowedBy(Rule rule, boolean contained) {
      return isRestrictedBy(rule);
    }

    @Override
    public String toString() {
      return "a request to " + endpoint;
    }
  }
}
