package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.profiles.paths.NameMatching;
import java.text.Normalizer;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Patterns for every spelling that APFS takes for one name. Seatbelt's patterns have no flag for
 * letter case, and its {@code (?:)} never matches, so only classes and plain groups are used.
 */
final class NamePatterns {
  private static final Pattern LETTER = Pattern.compile("(?s).\\p{M}*");
  private static final String SPECIAL = "\\.^$|()[]{}*+?";

  /** The characters that fold to ASCII letters, by what they fold to. */
  private static final Map<String, List<String>> LOOKALIKES =
      "\u017f\u212a\u00df\u1e9e\ufb00\ufb01\ufb02\ufb03\ufb04\ufb05\ufb06"
          .chars()
          .mapToObj(Character::toString)
          .collect(Collectors.groupingBy(NameMatching.FOLDED::key));

  private static final int LONGEST_LIGATURE = 3;

  private final List<String> letters;
  private final boolean glob;

  private NamePatterns(String text, boolean glob) {
    String folded = text.toLowerCase(Locale.ROOT).toUpperCase(Locale.ROOT).toLowerCase(Locale.ROOT);
    this.letters = LETTER.matcher(folded).results().map(found -> found.group()).toList();
    this.glob = glob;
  }

  /** For a name, or for several with slashes between them. */
  static String of(String name) {
    return new NamePatterns(name, false).pattern();
  }

  static String ofGlob(String glob) {
    return new NamePatterns(glob, true).pattern();
  }

  private String pattern() {
    StringBuilder pattern = new StringBuilder();
    for (int start = 0, end; start < letters.size(); start = end) {
      // A run of letters whose ligatures overlap, as in "ffi".
      end = start + 1;
      for (int at = start; at < end; at++) {
        for (int length = 2; length <= LONGEST_LIGATURE; length++) {
          end = lookalikes(at, length).isEmpty() ? end : Math.max(end, at + length);
        }
      }
      pattern.append(run(start, end));
    }
    return pattern.toString();
  }

  private String run(int start, int end) {
    if (start == end) {
      return "";
    }
    List<String> single = new ArrayList<>(forms(letters.get(start)));
    single.addAll(lookalikes(start, 1));
    List<String> ways = new ArrayList<>(List.of(either(single) + run(start + 1, end)));
    for (int length = 2; start + length <= end; length++) {
      List<String> ligatures = lookalikes(start, length);
      if (!ligatures.isEmpty()) {
        ways.add(either(ligatures) + run(start + length, end));
      }
    }
    String pattern = either(ways);
    if (pattern.length() > Sbpl.MAX_STRING_BYTES) {
      throw Sbpl.tooLong(String.join("", letters));
    }
    return pattern;
  }

  private List<String> lookalikes(int start, int length) {
    return start + length > letters.size()
        ? List.of()
        : LOOKALIKES.getOrDefault(
            String.join("", letters.subList(start, start + length)), List.of());
  }

  private List<String> forms(String letter) {
    String upper = letter.toUpperCase(Locale.ROOT);
    if (glob && letter.equals("*")) {
      return List.of("[^/]*");
    }
    if (glob && letter.equals("?")) {
      // One character, whether the matcher counts characters or bytes.
      return List.of("[^/]", "[^ -~][^ -~]+");
    }
    if (letter.length() == 1 && letter.charAt(0) >= 'a' && letter.charAt(0) <= 'z') {
      return List.of("[" + upper + letter + "]");
    }
    return Stream.of(letter, upper)
        .flatMap(
            each ->
                Stream.of(Normalizer.Form.NFC, Normalizer.Form.NFD)
                    .map(form -> Normalizer.normalize(each, form)))
        .distinct()
        .map(each -> SPECIAL.indexOf(each.charAt(0)) >= 0 ? "\\" + each : each)
        .toList();
  }

  private static String either(List<String> patterns) {
    return patterns.size() == 1 ? patterns.get(0) : "(" + String.join("|", patterns) + ")";
  }
}
