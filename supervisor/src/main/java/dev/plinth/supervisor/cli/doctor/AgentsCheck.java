package dev.plinth.supervisor.cli.doctor;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.agents.hooks.Agent;
import dev.plinth.supervisor.agents.hooks.AgentSettings;
import dev.plinth.supervisor.agents.hooks.AgentVersion;
import dev.plinth.supervisor.agents.hooks.HookConditions;
import dev.plinth.supervisor.agents.hooks.Installation;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Whether the hooks that were installed lead to this Plinth, and would run in this folder. */
final class AgentsCheck implements Check {
  @Override
  public String name() {
    return "agents";
  }

  @Override
  public Finding examine(CheckTarget target) {
    List<String> hooked = new ArrayList<>();
    List<String> faults = new ArrayList<>();
    for (Agent agent : Agent.values()) {
      try {
        Installation installation =
            new Installation(agent, target.nest(), target.distribution(), target.environment());
        if (installation.isPresent()) {
          List<String> own = faults(agent, installation, target);
          own.forEach(fault -> faults.add(agent.label() + ": " + fault));
          if (own.isEmpty()) {
            hooked.add(agent.label());
          }
        }
      } catch (PlinthException e) {
        faults.add(agent.label() + ": " + e.getMessage());
      }
    }
    String summary =
        !hooked.isEmpty()
            ? "hooked: " + String.join(", ", hooked)
            : faults.isEmpty()
                ? "no agent is hooked; `plinth install` does that"
                : "no agent's hook is sure to hold here";
    return new Finding(faults.isEmpty() ? Severity.OK : Severity.WARNING, summary, faults);
  }

  private static List<String> faults(Agent agent, Installation installation, CheckTarget target) {
    AgentSettings settings =
        new AgentSettings(agent, target.nest().home(), target.directory(), target.environment());
    Set<String> faults = new LinkedHashSet<>();
    Stream.ofNullable(installation.fault()).forEach(faults::add);
    faults.addAll(HookConditions.faults(settings));
    Stream.ofNullable(AgentVersion.fault(settings)).forEach(faults::add);
    return List.copyOf(faults);
  }
}
