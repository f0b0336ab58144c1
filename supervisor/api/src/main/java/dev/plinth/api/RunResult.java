package dev.plinth.api;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How a command ended.
 *
 * @param call the id that {@code plinth diff} and {@code plinth undo} take
 * @param outcome as in a report: {@code exited}, {@code refused}, {@code timed-out} and so on
 * @param status what {@code plinth run} would exit with
 * @param messages Plinth's hints and its last word, for the agent to read
 * @param denials what was refused: the command itself, or things that it tried
 * @param changes each changed path, with {@code created}, {@code modified} or {@code deleted}
 * @param changesComplete false if there were too many to list, or the system cannot see them
 */
public record RunResult(
    String call,
    String outcome,
    int status,
    List<String> messages,
    List<Denied> denials,
    Map<String, String> changes,
    boolean changesComplete) {
  /**
   * One thing that Plinth refused.
   *
   * @param kind such as {@code write}, {@code exec} or {@code network}
   * @param resource the path, address or command line
   * @param rule a stable name, such as {@code floor.vcs}
   * @param reason why, as a clause
   * @param remedy what to do instead, as a sentence
   */
  public record Denied(String kind, String resource, String rule, String reason, String remedy) {}

  static RunResult of(JsonNode report) {
    Map<String, String> changes = new LinkedHashMap<>();
    report
        .path("changes")
        .forEach(one -> changes.put(one.path("path").asText(), one.path("change").asText()));
    return new RunResult(
        report.path("call").asText(),
        report.path("outcome").asText(),
        report.path("status").asInt(),
        Stream.concat(report.path("hints").valueStream(), Stream.of(report.path("message")))
            .map(JsonNode::asText)
            .filter(line -> !line.isEmpty())
            .toList(),
        report
            .path("denials")
            .valueStream()
            .map(
                one ->
                    new Denied(
                        one.path("kind").asText(),
                        one.path("resource").asText(),
                        one.path("rule").asText(),
                        one.path("reason").asText(),
                        one.path("remedy").asText()))
            .toList(),
        Collections.unmodifiableMap(changes),
        report.path("changes_complete").asBoolean());
  }
}
