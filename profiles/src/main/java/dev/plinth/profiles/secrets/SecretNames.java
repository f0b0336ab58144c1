package dev.plinth.profiles.secrets;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Tells from the name of a variable, a flag or a setting whether its value is a secret. */
public final class SecretNames {
  /** A word that ends in one of these, so that NPMTOKEN counts and TOKENIZERS does not. */
  private static final List<String> ENDINGS =
      List.of(
          "token",
          "secret",
          "secrets",
          "password",
          "passwd",
          "passphrase",
          "credential",
          "credentials",
          "apikey",
          "accesskey",
          "secretkey",
          "privatekey");

  private static final Set<String> WORDS =
      Set.of("pass", "pat", "jwt", "dsn", "bearer", "authorization", "extraheader", "mnemonic");

  /**
   * These count only as the last of several words: MYSQL_PWD does, and PWD and KEY_COUNT do not.
   */
  private static final Set<String> LAST_WORDS =
      Set.of("key", "pwd", "pw", "auth", "cookie", "creds", "webhook");

  /** A last word that makes it the place or the kind of a secret. */
  private static final Set<String> ABOUT =
      Set.of(
          "file",
          "path",
          "dir",
          "helper",
          "provider",
          "providers",
          "store",
          "backend",
          "type",
          "limit",
          "length",
          "enabled");

  private static final List<String> PHRASES =
      List.of(
          "_api_key_",
          "_access_key_",
          "_private_key_",
          "_auth_ident_",
          "_auth_config_",
          "_connection_string_",
          "_webhook_url_",
          "_op_session_",
          "_bw_session_");

  private SecretNames() {}

  public static boolean isSecret(String name) {
    List<String> words = words(name);
    if (words.isEmpty() || ABOUT.contains(words.get(words.size() - 1))) {
      return false;
    }
    String last = words.get(words.size() - 1);
    if (LAST_WORDS.contains(last) && (words.size() > 1 || name.startsWith("_"))) {
      return words.size() == 1 || !Set.of("always", "public").contains(words.get(words.size() - 2));
    }
    for (String word : words) {
      if (WORDS.contains(word) || endsInSecret(word)) {
        return true;
      }
    }
    String joined = "_" + String.join("_", words) + "_";
    for (String phrase : PHRASES) {
      if (joined.contains(phrase)) {
        return true;
      }
    }
    return false;
  }

  private static boolean endsInSecret(String word) {
    for (String ending : ENDINGS) {
      if (word.endsWith(ending)) {
        return true;
      }
    }
    return false;
  }

  /** Splits at anything but a letter, and where camelCase turns to a capital. */
  private static List<String> words(String name) {
    List<String> words = new ArrayList<>();
    int start = 0;
    for (int at = 0; at <= name.length(); at++) {
      boolean letter = at < name.length() && Character.isLetter(name.charAt(at));
      if (!letter
          || (at > start
              && Character.isUpperCase(name.charAt(at))
              && Character.isLowerCase(name.charAt(at - 1)))) {
        if (at > start) {
          words.add(name.substring(start, at).toLowerCase(Locale.ROOT));
        }
        start = letter ? at : at + 1;
      }
    }
    return words;
  }
}
