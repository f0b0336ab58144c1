package dev.plinth.supervisor.features.git.helpers;

import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.features.git.context.EffectiveConfig;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Predicate;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the tokens in the config's URLs. Git would put such a URL on the command line of its HTTP
 * helper, where any process can read it, so it gets the URL and the token apart.
 */
public final class UrlTokens {
  private static final Pattern URL_KEY = Pattern.compile("remote\\..+\\.(push)?url");
  private static final Pattern REWRITE_KEY = Pattern.compile("url\\..+\\.(push)?insteadof");

  /** One character of a name or password. A line end would break the credential protocol. */
  private static final String PART = "(?:[^/@:%?#\\s]|%[2-7]\\p{XDigit})";

  private static final Pattern URL =
      Pattern.compile("(https?://)(" + PART + "*+)(?::((?:" + PART + "|:)++))?@([^@\\s]+)");

  private static final Pattern LOGIN = Pattern.compile("^https?://[^/]*@");

  private static final Pattern SUBMODULE_KEY = Pattern.compile("submodule\\..+\\.url");

  /** What a repository's path begins with. */
  private static final List<String> FIRST =
      List.of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._~-%".split("", 0));

  /**
   * A URL that holds a token.
   *
   * @param bareUrl what git connects to in its place
   * @param answer what a credential helper would print for it
   */
  record Token(String url, String bareUrl, String answer) {}

  final List<Token> tokens = new ArrayList<>();

  /** What makes git use the bare URLs. */
  final List<GitConfig.Entry> settings = new ArrayList<>();

  private final EffectiveConfig config;

  public UrlTokens(EffectiveConfig config) {
    this.config = config;
  }

  public void addRemotes() {
    List<Token> found =
        config.matching(URL_KEY).stream()
            .map(entry -> unlessRewritten(entry.value()))
            .filter(Objects::nonNull)
            .toList();
    for (Token token : distinct(found)) {
      tokens.add(token);
      settings.add(new GitConfig.Entry("url." + token.bareUrl() + ".insteadof", token.url()));
    }
  }

  /**
   * A rule cannot be unset, but the longest match wins. So each gets rules one letter longer.
   *
   * @param isNeeded whether the command may use a URL that begins so
   */
  public void addRewrites(Predicate<String> isNeeded) {
    List<GitConfig.Entry> rules = config.matching(REWRITE_KEY);
    for (Token token :
        distinct(
            rules.stream()
                .map(rule -> tokenIn(subsectionOf(rule)))
                .filter(Objects::nonNull)
                .toList())) {
      List<GitConfig.Entry> own =
          rules.stream().filter(rule -> subsectionOf(rule).equals(token.url())).toList();
      // The token would also answer for URLs that no rule rewrites, in place of the person's
      // helper.
      boolean displaces =
          !config.matching(HelperTable.CREDENTIALS).isEmpty()
              && own.stream().map(GitConfig.Entry::value).noneMatch(isNeeded)
              && own.stream()
                  .noneMatch(
                      rule ->
                          rule.key().endsWith(".insteadof")
                              && rule.value().equals(token.bareUrl()));
      if (displaces || !token.url().endsWith("/")) {
        continue;
      }
      tokens.add(token);
      for (GitConfig.Entry rule : own) {
        String kind = rule.key().substring(rule.key().lastIndexOf('.'));
        for (String next : FIRST) {
          settings.add(
              new GitConfig.Entry("url." + token.bareUrl() + next + kind, rule.value() + next));
        }
      }
    }
  }

  public boolean anyRemoteBeginsWith(String prefix) {
    return config.matching(URL_KEY).stream().anyMatch(url -> url.value().startsWith(prefix));
  }

  /** How each URL with a token begins, in the rules and in the remotes that the person chose. */
  public List<String> logins(Predicate<String> isPersonsRemote) {
    return Stream.concat(
            config.matching(REWRITE_KEY).stream().map(UrlTokens::subsectionOf),
            config.matching(URL_KEY).stream()
                .filter(url -> hasToken(url.value()) && isPersonsRemote.test(subsectionOf(url)))
                .map(GitConfig.Entry::value))
        .filter(UrlTokens::hasToken)
        .flatMap(url -> LOGIN.matcher(url).results().map(MatchResult::group))
        .toList();
  }

  private static boolean hasToken(String url) {
    return tokenIn(url) != null || !Secrets.mask(url).equals(url);
  }

  private static String subsectionOf(GitConfig.Entry entry) {
    return entry.key().substring(entry.key().indexOf('.') + 1, entry.key().lastIndexOf('.'));
  }

  /** Where one URL leads into another, a credential helper could not tell whose token is wanted. */
  private static List<Token> distinct(List<Token> found) {
    return found.stream()
        .distinct()
        .filter(token -> found.stream().noneMatch(other -> clash(token, other)))
        .toList();
  }

  /** Git gives these to a git clone of its own, before any rule applies. */
  public void addSubmodules() {
    for (GitConfig.Entry entry : config.matching(SUBMODULE_KEY)) {
      Token token = unlessRewritten(entry.value());
      if (token != null
          && entry.value().equals(config.last(entry.key()))
          && tokens.stream().noneMatch(other -> clash(token, other))) {
        tokens.add(token);
        settings.add(new GitConfig.Entry(entry.key(), token.bareUrl()));
      }
    }
  }

  /** Git applies one rewrite only, and the person's must stay that one. */
  private @Nullable Token unlessRewritten(String url) {
    return config.matching(REWRITE_KEY).stream().anyMatch(rule -> url.startsWith(rule.value()))
        ? null
        : tokenIn(url);
  }

  private static @Nullable Token tokenIn(String url) {
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      return null;
    }
    String user = parts.group(2);
    String password = parts.group(3) == null ? "" : parts.group(3);
    // A name alone is either a token, or tells the person's credential helper whom to look up.
    return password.isEmpty() && Secrets.mask(user).equals(user)
        ? null
        : new Token(
            url,
            parts.group(1) + parts.group(4),
            "username=" + decoded(user) + "\npassword=" + decoded(password) + "\n");
  }

  private static boolean clash(Token one, Token other) {
    return !one.answer().equals(other.answer())
        && ((one.bareUrl() + "/").startsWith(other.bareUrl() + "/")
            || (other.bareUrl() + "/").startsWith(one.bareUrl() + "/"));
  }

  private static String decoded(String part) {
    return URLDecoder.decode(part.replace("+", "%2B"), StandardCharsets.UTF_8);
  }
}
