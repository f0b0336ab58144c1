package dev.plinth.supervisor.pipeline;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.Tool;
import dev.plinth.profiles.catalogue.Effect;
import dev.plinth.profiles.rules.Rule;
import dev.plinth.profiles.rules.Words;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.pipeline.bash.CommandReader;
import dev.plinth.supervisor.pipeline.bash.TooComplexException;
import dev.plinth.supervisor.sandbox.LaunchCallbacks;
import dev.plinth.supervisor.workspace.authorship.DataLossCheck;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/** Decides calls. It runs and records nothing, and is safe to share between threads. */
public final class Pipeline {
  private final Nest nest;
  private final CommandReader reader;
  private final Map<Profile, Policy> policies = Collections.synchronizedMap(new WeakHashMap<>());

  public Pipeline(Nest nest, CommandReader reader) {
    this.nest = nest;
    this.reader = reader;
  }

  public Decision decide(Call call, DecisionContext context) {
    Policy policy = policyOf(context.profile());
    Findings findings = new Findings(call.subject());
    try {
      inspect(call, context, policy, findings);
    } catch (TooComplexException e) {
      findings.refusals.add(
          new Denial(
              Denial.Kind.EXEC,
              "the command cannot be judged",
              "too-complex",
              String.valueOf(e.getMessage()),
              "Split it up, or save it as a script and run that."));
    }
    return new Stages(call.tool(), context, policy, findings).decide();
  }

  private void inspect(Call call, DecisionContext context, Policy policy, Findings findings) {
    Mode mode = context.profile().cap(context.mode());
    WordPaths places = new WordPaths(reader, context);
    DataLossCheck assessor =
        mode == Mode.YOLO || mode == Mode.PLAN
            ? null
            : new DataLossCheck(nest, context.workspace());
    FileInspector files = new FileInspector(context, places, findings, assessor);
    switch (call.tool()) {
      case READ, WRITE -> files.inspectTool(call);
      case FETCH -> inspectFetch(call.subject(), findings);
      case SH -> {
        Surroundings around =
            new Surroundings(context.home(), context.workspace(), call.environment());
        new ShellInspector(context, policy, findings, places, files)
            .inspect(
                call.argv().isEmpty()
                    ? reader.script(call.subject(), call.directory(), around)
                    : reader.argv(call.argv(), call.directory(), around));
      }
    }
  }

  private static void inspectFetch(String text, Findings findings) {
    try {
      RuleTarget.Url url = RuleTarget.Url.parse(text);
      String host = url.endpoint().toString();
      findings.targets.add(url);
      findings.hosts.add(host);
      findings.parts.add(
          new CallPart(Tool.FETCH, host, Effect.NETWORK, "it reaches " + host, url, false));
    } catch (PlinthException e) {
      findings.refusals.add(
          new Denial(
              Denial.Kind.NETWORK,
              Findings.brief(text),
              "url",
              "it is not a URL with a host and a known port",
              "Write it as https://host/path."));
    }
  }

  /** The deny rules for programs that start later; null if the profile has none for commands. */
  public LaunchCallbacks.@Nullable ProgramRules programRules(Profile profile) {
    Policy policy = policyOf(profile);
    for (Rule rule : policy.deny()) {
      if (rule.tool() == Tool.SH) {
        return argv -> judgeProgram(policy, argv);
      }
    }
    return null;
  }

  private static @Nullable Denial judgeProgram(Policy policy, List<String> argv) {
    String shown = Words.join(argv);
    Policy.Match match =
        argv.isEmpty()
            ? null
            : policy.denying(List.of(new RuleTarget.Program(argv, Set.of(), shown)));
    return match == null
        ? null
        : new Denial(
            Denial.Kind.EXEC,
            Findings.brief(shown),
            match.rule().toString(),
            "it matches a deny rule",
            "Do without it, or ask the person to change the rule.");
  }

  private Policy policyOf(Profile profile) {
    return policies.computeIfAbsent(profile, Policy::of);
  }
}
