package dev.plinth.profiles.secrets;

import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Empties the secret strings of a JSON file. Its layout, comments and even its errors stay. */
final class JsonSettings {
  private static final Pattern PIECE =
      Pattern.compile("\"((?:[^\"\\\\\\n]|\\\\.)*+)\"(\\s*+:)?|[{}\\[\\]]");

  private JsonSettings() {}

  static String withoutSecrets(String text) {
    StringBuilder clean = new StringBuilder();
    Matcher piece = PIECE.matcher(text);
    String label = "";
    boolean inHeaders = false;
    while (piece.find()) {
      String string = piece.group(1);
      if (string == null) {
        inHeaders = piece.group().equals("{") && label.toLowerCase(Locale.ROOT).endsWith("headers");
        label = "";
      } else if (piece.group(2) != null) {
        label = string;
      } else {
        boolean secret =
            !Secrets.isComputed(string) && (inHeaders || SecretNames.isSecret(label, string));
        String kept = secret ? "" : Secrets.withoutSecretsInValue(string);
        piece.appendReplacement(clean, Matcher.quoteReplacement('"' + kept + '"'));
        // In a list of arguments, a flag names the string after it.
        label = string.startsWith("-") && !string.contains("=") ? string : "";
      }
    }
    return piece.appendTail(clean).toString();
  }
}
