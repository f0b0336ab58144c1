package dev.plinth.profiles.secrets;

import java.util.Map;
import java.util.Objects;
import java.util.function.BiPredicate;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds secrets in text by their shape. Every pattern runs in time linear in the text. */
public final class Secrets {
  private static final String MASK = "***";
  private static final int SHORTEST_MASKED_VALUE = 6;
  private static final int SHORTEST_TOKEN = 15;

  /** A password in a URL or before an address, or a user name that looks like a token. */
  private static final Pattern URL_CREDENTIALS =
      Pattern.compile(
          "(?<=://)(?:[^\\s/:@'\"<>]{0,256}+:[^\\s/'\"<>]{0,4096}|[\\w.~%+=-]{20,4096}+"
              + "|(?=[\\w.-]{0,19}(?:\\d{4}|(?i:token|secret)))[\\w.-]{8,19}+)@"
              + "|(?<![^\\s=\"'])[\\w.-]{1,64}+:[^\\s/@'\"<>]{1,256}+@"
              + "(?=tcp\\(|unix\\(|[\\w.-]{1,256}+:\\d{2,5}+\\b)");

  private static final Pattern WEB_USER =
      Pattern.compile("(?<=(?i:https?)://)[^\\s/@'\"<>?#$]{1,4096}+@");

  private static final Pattern TOKEN =
      Pattern.compile(
          "(?<![\\w-])(?:gh[pousr]_\\w{20,}+|github_pat_\\w{20,}+|gl(?:pat|rt|dt|ptt)-[\\w-]{16,}+"
              + "|npm_[A-Za-z0-9]{30,}+|pypi-[\\w-]{40,}+|sk-[\\w-]{30,}+|[sr]k_(?:live|test)_\\w{16,}+"
              + "|(?:xox[abeprs]|xapp)-[\\w-]{10,}+|A[KS]IA[A-Z0-9]{16}\\b|AIza[\\w-]{35}"
              + "|(?:hf|gsk|r8|whsec|shpat|sbp|do[opr]_v1|lin_api|rubygems)_[A-Za-z0-9]{30,}+"
              + "|(?:xai|pplx|pul)-[A-Za-z0-9]{30,}+|(?:dckr_pat_|GOCSPX-|ya29\\.|hv[sb]\\.)[\\w-]{20,}+"
              + "|SG\\.[\\w-]{20,}+\\.[\\w-]{20,}+|AGE-SECRET-KEY-1\\w{50,}+|dapi[0-9a-f]{32}"
              + "|eyJ[\\w-]{8,}+\\.eyJ[\\w-]++\\.[\\w-]*+)"
              + "|(?<=hooks\\.slack\\.com/services/|discord\\.com/api/webhooks/)[\\w/-]++"
              + "|-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\\w\\s+/=\\\\]*+");

  /**
   * What stands before a value: a flag or "set name" and a space, a flag in a list of arguments,
   * NAME=, "name": or a header's name.
   */
  private static final Pattern LABEL =
      Pattern.compile(
          "(?<![\\w.-])(?:(?:(?:config|configure) set (?:\\S{0,200}:)?|(?=-[\\w-]{4}))([\\w.-]{1,80}+)"
              + "(?: ++|[\"'],\\s*+)(?![\"']?-)"
              + "|([\\w.-]{1,80}+)(?:\\\\?[\"'])?(?:=|: ?)(?:(?i:bearer|basic|token)(?: |%20))?)");

  private static final Pattern VALUE =
      Pattern.compile(
          "\"[^\"]*+\"|'[^']*+'|\\\\\"[^\"]*+(?<=\\\\)\"|(?:[^\\s\"'&;|`\\\\]|\\\\[^\\s\"'])++");
  private static final Pattern USER_AND_PASSWORD =
      Pattern.compile(
          "((?<!\\S)(?:-[uU] ?|--(?:proxy-)?user[ =]|--auth[ =])[\"']?\\w[^\\s:%]{0,256}+[:%])"
              + "(?!\\d+\\b|\\$|//)([^\\s\"'`;&|]++)");
  private static final Pattern SQL_PASSWORD =
      Pattern.compile("((?i:identified by|(?:with|encrypted|login) password) ')([^']++)");

  /** A value that can hold no command, no second word and no other host. */
  private static final Pattern INERT = Pattern.compile("(\\\\?[\"']|)[\\w.:%+/=@!^~,*-]++\\1");

  /** A label that prose and lists of paths do not have. */
  private static final Pattern SETTING_LABEL =
      Pattern.compile("(?is)-.*|.*=.*|.*[\"']:.*|(?:authorization|\\w++-[\\w-]++):.*");

  private static final Pattern VARIABLE_LABEL = Pattern.compile("\\w++=");

  private Secrets() {}

  /** The text with tokens, passwords in URLs and the values of secret-looking names masked. */
  public static String mask(String text) {
    return isShortWord(text) ? text : mask(text, value -> MASK);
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
          && SecretNames.isSecret(variable.getKey(), value)) {
        masked = masked.replace(value, MASK);
      }
    }
    return mask(masked);
  }

  /** Masks only what cannot change the meaning of a command that a person is to approve. */
  public static String maskForApproval(String text) {
    return mask(text, value -> isInert(value) ? MASK : value);
  }

  /** The text with the user and password taken out of each URL. */
  public static String withoutUrlCredentials(String text) {
    return text.indexOf('@') < 0 ? text : URL_CREDENTIALS.matcher(text).replaceAll("");
  }

  /** As {@link #withoutUrlCredentials}, where any user of a web address is taken for a token. */
  static String withoutUrlUsers(String text) {
    return text.indexOf('@') < 0
        ? text
        : WEB_USER.matcher(withoutUrlCredentials(text)).replaceAll("");
  }

  /** A setting's value with the secrets in it left empty, such as one among a JVM's options. */
  static String withoutSecretsInValue(String value) {
    if (isShortWord(value)) {
      return value;
    }
    return replace(
        withoutUrlCredentials(value),
        (label, secret) -> SETTING_LABEL.matcher(label).matches(),
        secret -> inSameQuotes(secret, ""));
  }

  /** Shell text with a word for each secret, apart from those assigned to variables. */
  static String withoutSecretsInScript(String text) {
    return replace(
        withoutUrlCredentials(text),
        (label, secret) ->
            SETTING_LABEL.matcher(label).matches()
                && (!VARIABLE_LABEL.matcher(label).matches()
                    || (secret.length() >= SHORTEST_MASKED_VALUE && isInert(secret))),
        // A quote that seems to open a value may really close a string.
        secret ->
            secret.matches("(?s).*\\s.*|[^'\"].*[(){}<>].*|[(){}<>].*")
                    && !secret.startsWith("-----")
                ? secret
                : inSameQuotes(secret, "removed"));
  }

  static boolean isInert(String value) {
    return INERT.matcher(value).matches();
  }

  static String replaceTokens(String text, UnaryOperator<String> with) {
    return TOKEN
        .matcher(text)
        .replaceAll(token -> Matcher.quoteReplacement(with.apply(token.group())));
  }

  /** Whether the text holds a token of a well-known shape or a private key. */
  static boolean holdsToken(String text) {
    return text.length() >= SHORTEST_TOKEN && TOKEN.matcher(text).find();
  }

  /** A reference is no secret, and masking a substitution would hide a command from an audit. */
  static boolean isComputed(String value) {
    return !value.startsWith("'")
        && (value.startsWith("$")
            || value.startsWith("\"$")
            || value.startsWith("\\\"$")
            || value.contains("$(")
            || value.contains("`"));
  }

  /** Most fields of a ledger record are. Every pattern needs more length or one of these signs. */
  private static boolean isShortWord(String text) {
    return text.length() < SHORTEST_TOKEN
        && text.indexOf('=') < 0
        && text.indexOf(':') < 0
        && text.indexOf(' ') < 0;
  }

  static String mask(String text, UnaryOperator<String> with) {
    String masked =
        text.indexOf('@') < 0
            ? text
            : URL_CREDENTIALS
                .matcher(text)
                .replaceAll(
                    found ->
                        Matcher.quoteReplacement(
                            with.apply(text.substring(found.start(), found.end() - 1)) + "@"));
    return replace(masked, (label, secret) -> true, with);
  }

  private static String replace(
      String text, BiPredicate<String, String> counts, UnaryOperator<String> with) {
    String rest = replaceTokens(text, with);
    if (rest.indexOf(' ') >= 0) {
      rest = replaceArguments(replaceSecond(SQL_PASSWORD, rest, with), with);
    }
    return replaceLabelled(replaceSecond(USER_AND_PASSWORD, rest, with), counts, with);
  }

  private static String replaceSecond(Pattern pair, String text, UnaryOperator<String> with) {
    return pair.matcher(text)
        .replaceAll(found -> "$1" + Matcher.quoteReplacement(with.apply(found.group(2))));
  }

  private static String replaceArguments(String text, UnaryOperator<String> with) {
    StringBuilder result = new StringBuilder();
    Matcher value = VALUE.matcher(text);
    int[] copied = {0};
    SecretArguments.find(
        text,
        start -> {
          if (start >= copied[0] && value.region(start, text.length()).lookingAt()) {
            String secret = value.group();
            result.append(text, copied[0], start);
            result.append(isComputed(secret) ? secret : with.apply(secret));
            copied[0] = value.end();
          }
        });
    return result.append(text, copied[0], text.length()).toString();
  }

  private static String replaceLabelled(
      String text, BiPredicate<String, String> counts, UnaryOperator<String> with) {
    StringBuilder result = new StringBuilder();
    Matcher label = LABEL.matcher(text);
    Matcher value = VALUE.matcher(text);
    int copied = 0;
    for (int from = 0; label.find(from); ) {
      from = label.end();
      String name = Objects.requireNonNullElse(label.group(1), label.group(2));
      if (SecretNames.mayBeSecret(name) && value.region(from, text.length()).lookingAt()) {
        String secret = value.group();
        if (!isComputed(secret)
            && SecretNames.isSecret(name, secret)
            && counts.test(label.group(), secret)) {
          result.append(text, copied, from).append(with.apply(secret));
          copied = value.end();
          from = copied;
        } else if (text.charAt(from) != '"' && (isComputed(secret) || secret.length() > 256)) {
          // Reading the same word again for each label in it would take quadratic time.
          from = value.end();
        }
      }
    }
    return result.append(text, copied, text.length()).toString();
  }

  private static String inSameQuotes(String value, String content) {
    int length = value.startsWith("\\\"") ? 2 : value.matches("(?s)[\"'].*") ? 1 : 0;
    return value.substring(0, length) + content + value.substring(0, length);
  }
}
