package dev.plinth.supervisor.features.network;

import dev.plinth.profiles.Denial;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.pipeline.Call;
import dev.plinth.supervisor.pipeline.Decision;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides about the hosts that a command asks for and the profile does not list. */
public interface FetchApproval {
  /**
   * Decides through the pipeline, records, and waits for the person if it asks about a host outside
   * {@code approvedHosts}. Returns the denial to report, or null if the fetch may go ahead.
   */
  @Nullable Denial judgeFetch(String url, List<String> approvedHosts);

  /** What the pipeline says of a fetch, whose URL may follow a method. Nothing is recorded. */
  Decision decide(Call fetch);

  /** Records that decision, and asks if it says so. Returns the denial to report, or null. */
  @Nullable Denial judgeRequest(Call fetch, Decision decision, List<String> details);

  /** Records a request that the proxy sends on. Throws if it cannot. */
  void recordRequest(Json fields);

  /** Whether a rule, an earlier answer or the person could allow any further host. */
  boolean mayAllowMore();
}
