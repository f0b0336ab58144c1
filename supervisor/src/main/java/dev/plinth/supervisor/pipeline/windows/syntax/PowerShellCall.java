package dev.plinth.supervisor.pipeline.windows.syntax;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The arguments of powershell or pwsh.
 *
 * @param text what it runs, decoded; null for a script file or commands from its input
 * @param plain false if an option may change what the text does
 */
public record PowerShellCall(@Nullable String text, boolean plain) {
  /** An option takes any abbreviation from the marked length on. */
  private static final List<String> SWITCHES =
      List.of("nop|rofile", "noni|nteractive", "nol|ogo", "sta|", "mta|");

  private static final List<String> SETTINGS =
      List.of(
          "ex|ecutionpolicy", "ep|", "o|utputformat", "of|", "inp|utformat", "if|", "w|indowstyle");

  /** {@code textFirst} is for Windows PowerShell, whose first operand is a command, not a file. */
  public static PowerShellCall of(List<String> arguments, boolean textFirst) {
    boolean plain = true;
    for (int i = 0; i < arguments.size(); i++) {
      String word = arguments.get(i).toLowerCase(Locale.ROOT);
      String option = word.replaceFirst("^(/|[" + PowerShellWords.DASHES + "]{1,2})", "");
      List<String> rest = arguments.subList(i + 1, arguments.size());
      if (option.equals(word)) {
        // After an unknown option, this may be its value.
        if (plain) {
          return new PowerShellCall(
              textFirst ? String.join(" ", arguments.subList(i, arguments.size())) : null, true);
        }
      } else if (isOneOf(option, List.of("c|ommand"))) {
        boolean fromInput = rest.isEmpty() || rest.get(0).equals("-");
        return new PowerShellCall(fromInput ? null : String.join(" ", rest), plain);
      } else if (isOneOf(option, List.of("e|ncodedcommand", "ec|")) && !rest.isEmpty()) {
        PowerShellCall after = of(rest.subList(1, rest.size()), textFirst);
        return new PowerShellCall(
            decode(rest.get(0)),
            plain
                && after.plain
                && after.text == null
                && rest.stream()
                    .skip(1)
                    .noneMatch(later -> later.matches("(?i)\\W+[cef](?![xp]).*")));
      } else if (isOneOf(option, List.of("f|ile"))) {
        return new PowerShellCall(null, false);
      } else if (isOneOf(option, SETTINGS)) {
        i++;
      } else {
        plain &= isOneOf(option, SWITCHES);
      }
    }
    return new PowerShellCall(null, plain);
  }

  private static boolean isOneOf(String option, List<String> names) {
    return names.stream()
        .anyMatch(
            name ->
                option.length() >= name.indexOf('|') && name.replace("|", "").startsWith(option));
  }

  private static @Nullable String decode(String encoded) {
    try {
      byte[] bytes = Base64.getDecoder().decode(encoded.replaceAll("\\s", ""));
      return StandardCharsets.UTF_16LE.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (IllegalArgumentException | CharacterCodingException e) {
      return null;
    }
  }
}
