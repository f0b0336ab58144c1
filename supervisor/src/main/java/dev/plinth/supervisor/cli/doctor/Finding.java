package dev.plinth.supervisor.cli.doctor;

import java.util.List;

/**
 * What one check found. Text is raw: whoever shows it makes it safe.
 *
 * @param details further sentences, such as each problem with its remedy
 */
public record Finding(Severity severity, String summary, List<String> details) {
  static Finding of(Severity severity, String summary, String... details) {
    return new Finding(severity, summary, List.of(details));
  }
}
