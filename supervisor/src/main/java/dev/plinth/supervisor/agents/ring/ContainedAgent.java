package dev.plinth.supervisor.agents.ring;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.floor.AgentState;
import dev.plinth.supervisor.features.network.credentials.Credential;
import dev.plinth.supervisor.session.AgentRing;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.function.IntConsumer;

/** One run of an agent, as its session sees it. */
record ContainedAgent(
    AgentDescription description,
    String subject,
    List<String> argv,
    AgentState state,
    PrivateSettings settings,
    ModelAccess access,
    ModelKeys keys,
    Function<Runnable, IntConsumer> channels,
    AtomicBoolean skippedHook)
    implements AgentRing {

  /** Tells the client to use the channel, and not the supervisor's socket. */
  private static final String RING_VARIABLE = "PLINTH_AGENT";

  /** The person's own value outranks a description's. */
  static final String GIT_SETTINGS = "GIT_CONFIG_PARAMETERS";

  @Override
  public List<String> hosts() {
    return access.hosts();
  }

  @Override
  public List<Credential> modelKeys() {
    return keys.credentials();
  }

  @Override
  public Map<String, String> variables(String tempDirectory) {
    Map<String, String> variables = new LinkedHashMap<>(description.variables());
    if (access.otherVariables().containsKey(GIT_SETTINGS)) {
      variables.remove(GIT_SETTINGS);
    }
    String databases = OsText.of(settings.databases());
    variables.replaceAll(
        (name, value) -> value.replace("@TEMP@", tempDirectory).replace("@DATABASES@", databases));
    variables.putAll(settings.variables());
    variables.putAll(access.ownVariables());
    variables.putAll(keys.placeholders());
    variables.put(RING_VARIABLE, "1");
    return variables;
  }

  @Override
  public boolean isHarmless(Denial denial) {
    return description.harmless().matcher(denial.resource()).matches();
  }

  @Override
  public void starting(List<String> words) {
    String line = String.join(" ", words);
    boolean plinths = line.contains(" run --ticket ") || line.contains(": the hook failed");
    if (!plinths && description.toolShell().matcher(line).matches()) {
      skippedHook.set(true);
    }
  }

  @Override
  public IntConsumer channel(Runnable nextToolCall) {
    return channels.apply(nextToolCall);
  }
}
