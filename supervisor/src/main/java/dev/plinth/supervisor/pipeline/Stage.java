package dev.plinth.supervisor.pipeline;

import java.util.Locale;

/** The stages of the pipeline, in order. */
public enum Stage {
  DENY,
  FLOOR,
  MODE,
  ASK,
  ALLOW;

  public String label() {
    return name().toLowerCase(Locale.ROOT);
  }
}
