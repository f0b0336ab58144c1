package dev.plinth.supervisor.approval;

/**
 * One exact thing that an answer covers. It is never a pattern.
 *
 * @param tool {@code sh}, {@code read}, {@code write}, {@code fetch}, or a feature's own word
 * @param subject the command, path or host
 */
public record Grant(String tool, String subject) {
  @Override
  public String toString() {
    return tool + "(" + subject + ")";
  }
}
