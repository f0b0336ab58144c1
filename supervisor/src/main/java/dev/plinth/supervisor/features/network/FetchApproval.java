package dev.plinth.supervisor.features.network;

import dev.plinth.profiles.Denial;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Decides about the hosts that a command asks for and the profile does not list. */
public interface FetchApproval {
  /**
   * Decides through the pipeline, records, and waits for the person if it asks about a host outside
   * {@code approvedHosts}. Returns the denial to report, or null if the fetch may go ahead.
   */
  @Nullable Denial judgeFetch(String url, List<String> approvedHosts);

  /** Whether a rule, an earlier answer or the person could allow any further host. */
  boolean mayAllowMore();
}
