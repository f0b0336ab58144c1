package dev.plinth.supervisor.features.git;

import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Shell words, as far as git's configuration and our messages need them. */
final class GitWords {
  private static final Pattern PLAIN = Pattern.compile("[\\w@%+=:,./-]+");
  private static final Pattern WORD =
      Pattern.compile("(?:'[^']*+'|\"(?:\\\\.|[^\"\\\\])*+\"|\\\\.|[^\\s'\"\\\\])++");
  private static final Pattern QUOTED =
      Pattern.compile("'([^']*+)'|\"((?:\\\\.|[^\"\\\\])*+)\"|\\\\(.)");
  private static final int MAX_LISTED = 10;

  private GitWords() {}

  static String quote(String word) {
    return PLAIN.matcher(word).matches() ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  static String join(List<String> words) {
    return words.stream().map(GitWords::quote).collect(Collectors.joining(" "));
  }

  /** Splits at unquoted spaces and removes the quotes. Expands nothing. */
  static List<String> split(String text) {
    return WORD.matcher(text).results().map(word -> unquote(word.group())).toList();
  }

  static String summary(Collection<String> names) {
    String first = names.stream().limit(MAX_LISTED).collect(Collectors.joining(", "));
    int more = names.size() - MAX_LISTED;
    return more > 0 ? first + " and " + more + " more" : first;
  }

  static List<String> concat(List<String> first, Collection<String> rest) {
    return Stream.concat(first.stream(), rest.stream()).toList();
  }

  private static String unquote(String word) {
    return QUOTED
        .matcher(word)
        .replaceAll(
            part ->
                Matcher.quoteReplacement(
                    part.group(2) != null
                        ? part.group(2).replaceAll("\\\\(.)", "$1")
                        : Objects.requireNonNullElse(part.group(1), part.group(3))));
  }
}
