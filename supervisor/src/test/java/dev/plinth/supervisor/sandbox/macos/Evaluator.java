package dev.plinth.supervisor.sandbox.macos;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.OsText;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.regex.Pattern;

/**
 * Judges operations by the subset of Seatbelt's language that Plinth writes. The last matching rule
 * wins, but one that names the operation beats any wildcard. It takes the least helpful reading of
 * the rest: every filter compares exact bytes. What is not in the subset is an error.
 */
final class Evaluator {
  private static final Pattern FOREIGN_SYNTAX = Pattern.compile("\\(\\?|\\{|\\\\[A-Za-z0-9]");

  /** What {@code (deny default)} is known, or feared, to leave open. */
  private static final List<String> OUTSIDE_DEFAULT = List.of("process-info*", "file-clone");

  private record Text(String bytes) {}

  private record Rule(boolean allows, List<String> operations, List<Predicate<String>> filters) {}

  private final List<Rule> rules = new ArrayList<>();
  private final String source;
  private int at;
  private String vnodeType = "";

  Evaluator(String policy) {
    source = bytesOf(policy);
    assertThat(read()).isEqualTo(List.of("version", "1"));
    while (skipBlanks()) {
      rules.add(rule((List<?>) read()));
    }
  }

  boolean allows(String operation, String target) {
    return allows(operation, target, "REGULAR-FILE");
  }

  boolean allows(String operation, String target, String type) {
    vnodeType = type;
    String bytes = bytesOf(target);
    String wildcard =
        operation.replaceFirst("^(file-read|file-write|network|process-info).*", "$1*");
    for (String name : List.of(operation, wildcard, "default")) {
      if (name.equals("default") && OUTSIDE_DEFAULT.contains(wildcard)) {
        return true;
      }
      for (int i = rules.size() - 1; i >= 0; i--) {
        Rule rule = rules.get(i);
        if (rule.operations().contains(name)
            && (rule.filters().isEmpty()
                || rule.filters().stream().anyMatch(filter -> filter.test(bytes)))) {
          return rule.allows();
        }
      }
    }
    throw new AssertionError("the policy has no default");
  }

  private static String bytesOf(String text) {
    return new String(OsText.encode(text), StandardCharsets.ISO_8859_1);
  }

  private Rule rule(List<?> form) {
    assertThat(form.get(0)).isIn("allow", "deny");
    Rule rule = new Rule(form.get(0).equals("allow"), new ArrayList<>(), new ArrayList<>());
    for (Object part : form.subList(1, form.size())) {
      if (part instanceof String operation) {
        rule.operations().add(operation);
      } else if (!((List<?>) part).get(0).equals("with")) {
        rule.filters().add(filter((List<?>) part));
      }
    }
    return rule;
  }

  private Predicate<String> filter(List<?> form) {
    String text = form.get(form.size() - 1) instanceof Text last ? last.bytes() : "";
    return switch ((String) form.get(0)) {
      case "literal", "global-name", "sysctl-name", "ipc-posix-name" -> text::equals;
      case "sysctl-name-prefix", "ipc-posix-name-prefix" -> name -> name.startsWith(text);
      case "subpath" -> path -> text.equals("/") || (path + "/").startsWith(text + "/");
      case "regex" -> pattern(text).asPredicate();
      case "require-all" -> filter((List<?>) form.get(1)).and(filter((List<?>) form.get(2)));
      case "local", "remote" ->
          form.get(1).equals("unix-socket")
              ? filter((List<?>) form.get(2))
              : address(text, form.get(1).equals("ip"));
      case "vnode-type" -> any -> form.get(1).equals(vnodeType);
      // A target is never the command's own process, and has no extension.
      case "target", "extension", "fcntl-command", "socket-domain" -> any -> false;
      default -> throw new AssertionError("unknown filter " + form);
    };
  }

  /** A target is "host:port" for TCP, and "udp host:port". */
  private static Predicate<String> address(String text, boolean alsoUdp) {
    return Pattern.compile((alsoUdp ? "(udp )?" : "") + text.replace("*", "\\d+"))
        .asMatchPredicate();
  }

  private static Pattern pattern(String text) {
    assertThat(text.replaceAll("\\\\[^A-Za-z0-9]", "")).doesNotContainPattern(FOREIGN_SYNTAX);
    // Java's dollar would also match before a last line break.
    return Pattern.compile(
        text.replaceAll("(\\\\.)|\\$", "$1\0")
            .replaceAll("(?s)(\\\\.)\0", "$1")
            .replace("\0", "\\z"));
  }

  private boolean skipBlanks() {
    while (at < source.length() && " \n;".indexOf(source.charAt(at)) >= 0) {
      at = source.charAt(at) == ';' ? source.indexOf('\n', at) : at + 1;
    }
    return at < source.length();
  }

  private Object read() {
    skipBlanks();
    if (source.charAt(at) == '"') {
      return readText();
    }
    if (source.charAt(at) == '(') {
      List<Object> items = new ArrayList<>();
      at++;
      while (skipBlanks() && source.charAt(at) != ')') {
        items.add(read());
      }
      assertThat(source.charAt(at++)).isEqualTo(')');
      return items;
    }
    int start = at;
    while (" \n()\"".indexOf(source.charAt(at)) < 0) {
      at++;
    }
    assertThat(at).isGreaterThan(start);
    return source.substring(start, at);
  }

  private Text readText() {
    StringBuilder bytes = new StringBuilder();
    for (at++; source.charAt(at) != '"'; at++) {
      if (source.startsWith("\\x", at)) {
        bytes.append((char) Integer.parseInt(source.substring(at + 2, at + 4), 16));
        at += 3;
      } else {
        bytes.append(source.charAt(source.charAt(at) == '\\' ? ++at : at));
      }
    }
    at++;
    assertThat(bytes.length()).isLessThanOrEqualTo(1025);
    return new Text(bytes.toString());
  }
}
