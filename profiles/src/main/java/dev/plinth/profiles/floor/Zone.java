package dev.plinth.profiles.floor;

/** The kind of place that a path lies in. The innermost root decides. */
public enum Zone {
  WORKSPACE,
  /** A root that a profile or an answer granted. */
  GRANTED,
  /** A package cache. The floor's by-name entries spare it. */
  CACHE,
  /** The session's private temp, which only a backend can recognise. Spared like a cache. */
  TEMP,
  OUTSIDE
}
