package dev.plinth.profiles.secrets;

import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds secrets in text by their shape. Every pattern runs in time linear in the text. */
public final class Secrets {
  private static final String MASK = "***";
  private static final int SHORTEST_MASKED_VALUE = 6;
  private static final int SHORTEST_TOKEN = 15;

  /** A password in a URL, or a user name that is long enough to be a token. */
  private static final Pattern URL_CREDENTIALS =
      Pattern.compile("(?<=://)(?:[^\\s/:@'\"<>]{0,256}+:[^\\s/'\"<>]{1,4096}|[\\w-]{20,4096}+)@");

  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<![\\w-])(?:gh[pousr]_\\w{20,}+|github_pat_\\w{20,}+|glpat-[\\w-]{16,}+|npm_[A-Za-z0-9]{30,}+"
              + "|pypi-[\\w-]{40,}+|sk-[\\w-]{30,}+|[sr]k_live_\\w{16,}+|xox[abeprs]-[\\w-]{10,}+"
              + "|A[KS]IA[A-Z0-9]{16}\\b|AIza[\\w-]{35}|hf_[A-Za-z0-9]{30,}+"
              + "|eyJ[\\w-]{8,}+\\.eyJ[\\w-]++\\.[\\w-]*+)"
              + "|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\\w\\s+/=\\\\]*+");

  /** What stands before a value: NAME=, "name": , --name and a space, or a header's name. */
  private static final Pattern LABEL =
      Pattern.compile(
          "(?<![\\w.-])(?:(--[\\w-]{1,80}+) ++(?!-)|([\\w.-]{1,80}+)[\"']?(?:=|: ?)(?:(?i:bearer|basic|token) )?)");

  private static final Pattern VALUE = Pattern.compile("\"[^\"]*+\"|'[^']*+'|[^\\s\"'&;|]++");
  private static final Pattern USER_AND_PASSWORD =
      Pattern.compile(
          "((?<!\\S)(?:-u|--user|--proxy-user)[ =][\"']?[^\\s:]{1,256}+:)(?!\\d+\\b|\\$)[^\\s\"']++");

  private Secrets() {}

  /** The text with tokens, passwords in URLs and the values of secret-looking names masked. */
  public static String mask(String text) {
    if (isShortWord(text)) {
      return text;
    }
    String masked = URL_CREDENTIALS.matcher(text).replaceAll(MASK + "@");
    masked = USER_AND_PASSWORD.matcher(masked).replaceAll("$1" + MASK);
    return maskLabelled(TOKEN.matcher(masked).replaceAll(MASK));
  }

  /**
   * As {@link #mask(String)}, and the values of the client's secret variables wherever they are.
   */
  public static String mask(String text, Map<String, String> environment) {
    String masked = text;
    for (Map.Entry<String, String> variable : environment.entrySet()) {
      String value = variable.getValue();
      if (value.length() >= SHORTEST_MASKED_VALUE
          && masked.contains(value)
          && SecretNames.isSecret(variable.getKey())) {
        masked = masked.replace(value, MASK);
      }
    }
    return mask(masked);
  }

  /** The text with the user and password taken out of each URL. */
  public static String withoutUrlCredentials(String text) {
    return text.indexOf('@') < 0 ? text : URL_CREDENTIALS.matcher(text).replaceAll("");
  }

  /** Whether the text holds a token of a well-known shape or a private key. */
  static boolean holdsToken(String text) {
    return text.length() >= SHORTEST_TOKEN && TOKEN.matcher(text).find();
  }

  /** Most fields of a ledger record are. Every pattern needs more length or one of these signs. */
  private static boolean isShortWord(String text) {
    return text.length() < SHORTEST_TOKEN
        && text.indexOf('=') < 0
        && text.indexOf(':') < 0
        && text.indexOf(' ') < 0;
  }

  private static String maskLabelled(String text) {
    StringBuilder masked = new StringBuilder();
    Matcher label = LABEL.matcher(text);
    Matcher value = VALUE.matcher(text);
    int copied = 0;
    for (int from = 0; label.find(from); ) {
      from = label.end();
      if (SecretNames.isSecret(Objects.requireNonNullElse(label.group(1), label.group(2)))
          && value.region(from, text.length()).lookingAt()) {
        if (!isComputed(value.group())) {
          masked.append(text, copied, from).append(MASK);
          copied = value.end();
          from = copied;
        } else if (text.charAt(from) != '"') {
          // Reading the same word again for each label in it would take quadratic time.
          from = value.end();
        }
      }
    }
    return masked.append(text, copied, text.length()).toString();
  }

  /** A reference is no secret, and masking a substitution would hide a command from an audit. */
  private static boolean isComputed(String value) {
    return !value.startsWith("'")
        && (value.startsWith("$")
            || value.startsWith("\"$")
            || value.contains("$(")
            || value.contains("`"));
  }
}
