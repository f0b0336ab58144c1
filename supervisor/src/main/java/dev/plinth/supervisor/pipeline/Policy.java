package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Catalogue;
import dev.plinth.profiles.network.Endpoint;
import dev.plinth.profiles.network.HostPattern;
import dev.plinth.profiles.rules.Rule;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A profile's rules, parsed once. */
record Policy(
    List<Rule> deny,
    List<Rule> ask,
    List<Rule> allow,
    List<HostPattern> hosts,
    Catalogue catalogue) {

  /** A rule, and what it matched. */
  record Match(Rule rule, RuleTarget target) {}

  static Policy of(Profile profile) {
    List<Rule> ask = rules(profile, Key.ASK);
    // The administrator's always-ask commands hold in yolo, and against a pre-approval.
    for (Setting setting : profile.settings(Key.ALWAYS_ASK_COMMANDS)) {
      if (setting.layer() == Setting.Layer.POLICY) {
        ask.add(Rule.parse("sh(" + setting.value().toString().replace(":*", "") + ":*)"));
      }
    }
    List<HostPattern> hosts = new ArrayList<>();
    for (String host : profile.hosts()) {
      hosts.add(HostPattern.parse(host));
    }
    return new Policy(
        rules(profile, Key.DENY), ask, rules(profile, Key.ALLOW), hosts, new Catalogue(profile));
  }

  private static List<Rule> rules(Profile profile, Key key) {
    List<Rule> rules = new ArrayList<>();
    for (String text : profile.texts(key)) {
      rules.add(Rule.parse(text));
    }
    return rules;
  }

  @Nullable Match denying(Collection<RuleTarget> targets) {
    for (Rule rule : deny) {
      for (RuleTarget target : targets) {
        if (target.isRestrictedBy(rule)) {
          return new Match(rule, target);
        }
      }
    }
    return null;
  }

  /** Also a deny rule that a word which is not known yet might bring into play. */
  @Nullable Match asking(Collection<RuleTarget> targets) {
    for (List<Rule> rules : List.of(ask, deny)) {
      for (Rule rule : rules) {
        for (RuleTarget target : targets) {
          if (target.mayBeRestrictedBy(rule)) {
            return new Match(rule, target);
          }
        }
      }
    }
    return null;
  }

  boolean lists(Endpoint endpoint) {
    return hosts.stream().anyMatch(host -> host.matches(endpoint));
  }

  /** The rule or earlier answer that stands in for a prompt about the part, or null. */
  @Nullable String allowing(CallPart part, boolean askedOnce, DecisionContext context) {
    boolean contained = context.host().contained();
    RuleTarget target = part.target();
    if (target instanceof RuleTarget.Url url && lists(url.endpoint())) {
      return "network.allow";
    }
    for (Rule rule : allow) {
      boolean everything =
          part.tool() == Tool.SH && rule.tool() == Tool.SH && rule.words().equals(List.of("*"));
      if (everything || (target != null && target.isAllowedBy(rule, contained))) {
        return rule.toString();
      }
    }
    Grants grants = context.grants();
    if (grants.exact().test(part.tool(), part.subject())) {
      return "grant";
    }
    boolean shell = contained && part.inShell() && part.tool() != Tool.FETCH;
    return (askedOnce && grants.sessionApproved()) || (shell && grants.everyShellCall())
        ? "grant.session"
        : null;
  }
}
