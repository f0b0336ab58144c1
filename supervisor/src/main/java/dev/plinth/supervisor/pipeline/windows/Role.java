package dev.plinth.supervisor.pipeline.windows;

/** What a command does with an argument. commands.toml explains each. */
enum Role {
  SWITCH,
  PATTERN,
  TEXT,
  LIST,
  READ,
  TREE,
  WRITE,
  DELETE,
  MOVE,
  COPY,
  INTO,
  RENAME,
  LINK,
  ENTER;

  boolean takesValue() {
    return this != SWITCH && this != PATTERN;
  }

  boolean isPath() {
    return takesValue() && this != TEXT;
  }

  boolean removes() {
    return this == DELETE || this == MOVE;
  }
}
