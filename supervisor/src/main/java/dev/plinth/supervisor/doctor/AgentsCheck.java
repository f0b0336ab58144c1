package dev.plinth.supervisor.doctor;

import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.agents.Agent;
import dev.plinth.supervisor.agents.Installation;
import java.util.ArrayList;
import java.util.List;

/** Whether the hooks that were installed still lead to this Plinth. */
final class AgentsCheck implements Check {
  @Override
  public String name() {
    return "agents";
  }

  @Override
  public Finding examine(Patient patient) {
    List<String> hooked = new ArrayList<>();
    List<String> faults = new ArrayList<>();
    for (Agent agent : Agent.values()) {
      try {
        Installation installation =
            new Installation(agent, patient.nest(), patient.distribution(), patient.environment());
        if (installation.isPresent()) {
          String fault = installation.fault();
          if (fault == null) {
            hooked.add(agent.label());
          } else {
            faults.add(agent.label() + ": " + fault);
          }
        }
      } catch (PlinthException e) {
        faults.add(agent.label() + ": " + e.getMessage());
      }
    }
    String summary =
        hooked.isEmpty()
            ? "no agent is hooked; `plinth install` does that"
            : "hooked: " + String.join(", ", hooked);
    List<String> details = new ArrayList<>(faults);
    if (hooked.contains(Agent.CODEX.label())) {
      details.add("Codex skips a hook that is not trusted, which only its /hooks shows.");
    }
    return new Finding(faults.isEmpty() ? Severity.OK : Severity.WARNING, summary, details);
  }
}
