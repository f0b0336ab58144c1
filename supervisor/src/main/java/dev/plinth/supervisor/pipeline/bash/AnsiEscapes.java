package dev.plinth.supervisor.pipeline.bash;

import dev.plinth.profiles.OsText;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Decodes the backslash escapes of {@code $'...'} and of printf. */
final class AnsiEscapes {
  private static final Pattern ESCAPE =
      Pattern.compile(
          "\\\\(?:([0-7]{1,3})|(x\\p{XDigit}{1,2}|u\\p{XDigit}{1,4}|U\\p{XDigit}{1,8})|(.))",
          Pattern.DOTALL);
  private static final String LETTERS = "abeEfnrtv\\'\"?";
  private static final String MEANINGS = "\007\b\033\033\f\n\r\t\013\\'\"?";

  private AnsiEscapes() {}

  static String decode(String text) {
    String decoded =
        ESCAPE.matcher(text).replaceAll(match -> Matcher.quoteReplacement(meaning(match)));
    // Bash ends the string at a NUL.
    return decoded.substring(0, (decoded + '\0').indexOf('\0'));
  }

  private static String meaning(MatchResult match) {
    if (match.group(3) != null) {
      int known = LETTERS.indexOf(match.group(3));
      return known < 0 ? match.group() : MEANINGS.substring(known, known + 1);
    }
    boolean octal = match.group(1) != null;
    long value =
        octal ? Long.parseLong(match.group(1), 8) : Long.parseLong(match.group(2).substring(1), 16);
    if (octal || match.group(2).startsWith("x")) {
      return OsText.decode(new byte[] {(byte) value});
    }
    return value > Character.MAX_CODE_POINT ? match.group() : Character.toString((int) value);
  }
}
