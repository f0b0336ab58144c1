package dev.plinth.platform.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.rules.Rule;
import java.util.List;

/** A rule is refused with a message, or can be matched against anything. A tab ends the rule. */
public final class RulesFuzzer {
  private RulesFuzzer() {}

  public static void fuzzerTestOneInput(byte[] input) {
    String[] parts = new String(input, UTF_8).split("\t", 2);
    String subject = parts[parts.length - 1];
    Rule rule;
    try {
      rule = Rule.parse(parts[0]);
    } catch (PlinthException refused) {
      return;
    }
    assertThat(Rule.parse(rule.toString()).words()).isEqualTo(rule.words());
    switch (rule.tool()) {
      case SH -> {
        rule.matchesCommand(List.of(subject.split(" ", -1)));
        assertThat(rule.matchesCommand(rule.words())).as("%s matches itself", rule).isTrue();
      }
      case READ, WRITE -> {
        boolean allows = rule.matchesPath("/" + subject, "/home/me/app", "/home/me", false);
        boolean denies = rule.matchesPath("/" + subject, "/home/me/app", "/home/me", true);
        assertThat(denies || !allows).as("%s denies all that it would allow", rule).isTrue();
      }
      case FETCH -> rule.matchesUrl("https", new Endpoint("example.com", 443), subject);
    }
  }
}
