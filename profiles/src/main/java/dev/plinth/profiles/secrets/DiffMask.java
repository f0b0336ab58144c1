package dev.plinth.profiles.secrets;

import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Masks the secrets in the versions of one file. Each distinct value gets a number, so that a diff
 * still shows which of them changed.
 */
public final class DiffMask {
  private static final Pattern TEMPLATE =
      Pattern.compile("(?is).*\\.(?:example|sample|template|dist)");
  private static final Pattern VARIABLES =
      Pattern.compile("(?is)\\.env(?:[._~-].*)?|.*\\.(?:env|tfvars)|\\.dev\\.vars|\\.flaskenv");
  private static final Pattern SETTINGS =
      Pattern.compile(
          "(?is)\\.(?:envrc|npmrc|yarnrc(?:\\.yml)?|pypirc|mcp\\.json)|.*\\.properties|auth\\.json");
  private static final Pattern KEYS =
      Pattern.compile(
          "(?is).*\\.(?:pem|key|tfstate)|id_(?:rsa|ecdsa|ed25519)|\\.(?:netrc|pgpass)"
              + "|\\.?(?:secrets?|credentials)(?:\\.(?:json|ya?ml|toml))?");

  /** A line without a name goes on with the value before it, which may be padded base64. */
  private static final Pattern VARIABLE_LINE =
      Pattern.compile(
          "(?m)^(\\uFEFF?[ \\t#]*+(?:(?:export )?[\\w.-]++[ \\t]*+=(?!=)[ \\t]*+(?=.)|[A-Z_]++=$)?+)(.*+)");

  private final String name;
  private final Map<String, String> masks = new HashMap<>();

  public DiffMask(String fileName) {
    name = TEMPLATE.matcher(fileName).matches() ? "" : fileName;
  }

  /** Whether the file's name says that all of it is secret. */
  public boolean coversAll() {
    return KEYS.matcher(name).matches();
  }

  public String apply(String text) {
    if (VARIABLES.matcher(name).matches()) {
      return VARIABLE_LINE
          .matcher(text)
          .replaceAll(
              line ->
                  Matcher.quoteReplacement(
                      line.group(1) + (line.group(2).isEmpty() ? "" : maskOf(line.group(2)))));
    }
    return SETTINGS.matcher(name).matches()
        ? Secrets.mask(text, value -> Secrets.isInert(value) ? maskOf(value) : value)
        : Secrets.replaceTokens(text, this::maskOf);
  }

  private String maskOf(String value) {
    // A mask can be found again, as the value of a secret name.
    return value.matches("\\*{3}\\d+")
        ? value
        : masks.computeIfAbsent(value, any -> "***" + (masks.size() + 1));
  }
}
