package dev.plinth.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/**
 * A prompt. Only its text is safe to show as it is; the agent chose the rest.
 *
 * @param tool such as {@code sh}, {@code fetch} or {@code plan}
 * @param subject the exact command, path, host or plan
 * @param reason why it is asked
 * @param text the whole prompt, with control characters spelt out
 * @param choices the answers on offer with their labels, the narrowest approval first
 */
public record ApprovalRequest(
    String tool, String subject, String reason, String text, Map<Choice, String> choices) {
  /** An answer. None lifts the floor or a deny rule. */
  public enum Choice {
    /** Yes, for this call. */
    ONCE,
    /** Yes to the same thing until the session ends. */
    SESSION,
    /** Yes to the same thing in this workspace, until the grant is revoked. */
    ALWAYS,
    /** Yes to every shell call of the session that only the mode would ask about. */
    SESSION_SHELL,
    /** Take the prompt's other offer, such as making a branch first. */
    ALTERNATIVE,
    /** No. */
    NO,
    /** No, and do not ask again in this session. */
    NO_FOR_SESSION,
    /** No, and end the call. */
    CANCEL;

    String wireName() {
      return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
  }

  /** {@return the narrowest approval on offer, which is not always {@link Choice#ONCE}} */
  public Choice yes() {
    return choices.keySet().iterator().next();
  }

  static ApprovalRequest of(JsonNode params) {
    Map<Choice, String> choices = new LinkedHashMap<>();
    for (JsonNode offer : params.path("choices")) {
      Stream.of(Choice.values())
          .filter(choice -> choice.wireName().equals(offer.path("answer").asText()))
          .forEach(choice -> choices.put(choice, offer.path("label").asText()));
    }
    return new ApprovalRequest(
        params.path("tool").asText(),
        params.path("subject").asText(),
        params.path("reason").asText(),
        params.path("text").asText(),
        Collections.unmodifiableMap(choices));
  }
}
