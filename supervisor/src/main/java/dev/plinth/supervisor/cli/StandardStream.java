package dev.plinth.supervisor.cli;

/** The three standard streams, in the order of their descriptors. */
public enum StandardStream {
  IN,
  OUT,
  ERR
}
