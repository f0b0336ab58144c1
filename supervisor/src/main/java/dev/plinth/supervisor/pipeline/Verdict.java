package dev.plinth.supervisor.pipeline;

import java.util.Locale;

/** The answer of the pipeline. */
public enum Verdict {
  ALLOW,
  ASK,
  DENY;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
