package dev.plinth.profiles.secrets;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Pattern;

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
          "privatekey",
          "authkey",
          "licensekey",
          "masterkey",
          "encryptionkey",
          "accesssignature",
          "passcode",
          "pass");

  /** Ordinary words with such an ending. */
  private static final Pattern ORDINARY =
      Pattern.compile(".*(?:by|com|sur|over|under|multi|tres|ask|render|low|high|sub)pass");

  private static final Set<String> WORDS =
      Set.of("pat", "jwt", "dsn", "bearer", "authorization", "extraheader", "mnemonic");

  /**
   * These count only as the last of several words: MYSQL_PWD does, and PWD and KEY_COUNT do not.
   */
  private static final Set<String> SHUTDOWN_TIMEOUT =
      Set.of("key", "pwd", "pw", "auth", "cookie", "creds", "webhook");

  /** Before "key", these make it a name for something, unless the value looks generated. */
  private static final Set<String> KINDS_OF_NAME =
      Set.of(
          "cache",
          "partition",
          "sort",
          "foreign",
          "idempotency",
          "routing",
          "object",
          "project",
          "issue",
          "lookup",
          "group",
          "dedup",
          "concurrency",
          "restore",
          "hot",
          "meta",
          "prefix");

  private static final Pattern GENERATED =
      Pattern.compile("(?=.*[a-z])(?=.*[A-Z])(?=.*\\d)[\\w+/=]{24,}+");

  /** Bundler keeps a login under the name of its host. */
  private static final Pattern BUNDLER_HOST =
      Pattern.compile("BUNDLE_(?:HTTPS?|(?!(?:BUILD|MIRROR|LOCAL|GEM)__)\\w+__\\w+)");

  private static final Set<String> SWITCHES = Set.of("", "true", "false", "yes", "no", "on", "off");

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
          "enabled",
          "stdin");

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

  /** Whether the name alone says so. */
  public static boolean isSecret(String name) {
    // A capital may start a word, as in signingKey, or stand within one, as in extraHeader.
    String lower = name.toLowerCase(Locale.ROOT);
    boolean mixedCase = !name.equals(lower) && !name.equals(name.toUpperCase(Locale.ROOT));
    return (name.startsWith("BUNDLE_") && BUNDLER_HOST.matcher(name).matches())
        || isSecret(name, words(name))
        || (mixedCase && isSecret(name, words(lower)));
  }

  /** Whether the name says so of this value. */
  static boolean isSecret(String name, String value) {
    if (SWITCHES.contains(value)) {
      return false;
    }
    if (isHeaders(name)) {
      return isSecret(name) || value.contains("=") || value.matches("(?s)[\"']?[\\w-]{2,}+:.*");
    }
    List<String> words = words(name);
    int last = words.size() - 1;
    if (last > 0 && words.get(last).equals("key") && KINDS_OF_NAME.contains(words.get(last - 1))) {
      return GENERATED.matcher(value).matches()
          || isSecret(String.join("_", words.subList(0, last)));
    }
    return isSecret(name);
  }

  /** Whether the name says so of some value. */
  static boolean mayBeSecret(String name) {
    return isHeaders(name) || isSecret(name);
  }

  /** The flag --header is left out: its value has a label of its own. */
  private static boolean isHeaders(String name) {
    String lower = name.toLowerCase(Locale.ROOT);
    return (lower.endsWith("headers") || lower.endsWith("header")) && !name.startsWith("-");
  }

  private static boolean isSecret(String name, List<String> words) {
    if (words.isEmpty() || ABOUT.contains(words.get(words.size() - 1))) {
      return false;
    }
    String last = words.get(words.size() - 1);
    if (SHUTDOWN_TIMEOUT.contains(last) && (words.size() > 1 || name.startsWith("_"))) {
      return words.size() == 1
          || !Set.of("always", "public", "publishable", "no").contains(words.get(words.size() - 2));
    }
    if (last.endsWith("pwd")) {
      return !name.equals("PWD") && !last.equals("oldpwd");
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
        return !ORDINARY.matcher(word).matches();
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
