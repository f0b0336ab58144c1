package dev.plinth.supervisor.features.git.helpers;

import dev.plinth.profiles.paths.GitConfig;
import dev.plinth.profiles.secrets.Secrets;
import dev.plinth.supervisor.features.git.context.EffectiveConfig;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the tokens in remotes' URLs. Git would put such a URL on the command line of its HTTP
 * helper, where any process can read it, so it gets the URL and the token apart.
 */
final class UrlTokens {
  private static final Pattern URL_KEY = Pattern.compile("remote\\..+\\.(push)?url");
  private static final Pattern REWRITE_KEY = Pattern.compile("url\\..+\\.(push)?insteadof");

  /** One character of a name or password. A line end would break the credential protocol. */
  private static final String PART = "(?:[^/@:%?#\\s]|%[2-7]\\p{XDigit})";

  private static final Pattern URL =
      Pattern.compile("(https?://)(" + PART + "*+)(?::((?:" + PART + "|:)++))?@([^@\\s]+)");

  /**
   * A URL that holds a token.
   *
   * @param answer what a credential helper would print for it
   */
  record Token(String url, String bareUrl, String answer) {}

  private UrlTokens() {}

  static List<Token> in(EffectiveConfig config) {
    List<GitConfig.Entry> rewrites = config.matching(REWRITE_KEY);
    List<Token> tokens = new ArrayList<>();
    for (GitConfig.Entry entry : config.matching(URL_KEY)) {
      String url = entry.value();
      Matcher parts = URL.matcher(url);
      // Git applies one rewrite only, and the person's must stay that one.
      if (!parts.matches() || rewrites.stream().anyMatch(it -> url.startsWith(it.value()))) {
        continue;
      }
      String user = parts.group(2);
      String password = parts.group(3) == null ? "" : parts.group(3);
      String bare = parts.group(1) + parts.group(4);
      // A name alone is either a token, or tells the person's credential helper whom to look up.
      if (!password.isEmpty() || !Secrets.mask(user).equals(user)) {
        String answer = "username=" + decoded(user) + "\npassword=" + decoded(password) + "\n";
        tokens.add(new Token(url, bare, answer));
      }
    }
    // Where one URL leads into another, a credential helper could not tell whose token is wanted.
    return tokens.stream()
        .filter(token -> tokens.stream().noneMatch(other -> clash(token, other)))
        .toList();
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
