package dev.plinth.profiles;

/** Every setting of a profile. Loading, layering, {@code show} and the schema all follow it. */
public enum Key {
  MODE("mode", Type.MODE, Effect.LIMITS),
  REQUIRE("require", Type.GUARANTEES, Effect.RESTRICTS),
  UNATTENDED("unattended", Type.SWITCH, Effect.RESTRICTS),
  PLAN_FIRST("plan_first", Type.SWITCH, Effect.RESTRICTS),
  CREDENTIALS("credentials", Type.CREDENTIALS, Effect.GRANTS),
  DISABLED_TOOLS("tools.disabled", Type.TOOLS, Effect.RESTRICTS),
  SAFE_READS_UNASKED("approval.safe_reads_unasked", Type.SWITCH, Effect.GRANTS),
  PROMPT_EXPIRY("approval.expiry", Type.DURATION, Effect.LIMITS),
  NOTIFY("approval.notify", Type.ARGUMENTS, Effect.CHOOSES),
  PREAPPROVED("approval.preapproved", Type.COMMANDS, Effect.GRANTS),
  DENY("rules.deny", Type.RULES, Effect.RESTRICTS),
  ASK("rules.ask", Type.RULES, Effect.RESTRICTS),
  ALLOW("rules.allow", Type.RULES, Effect.GRANTS),
  SAFE_READ_COMMANDS("commands.safe_read", Type.COMMANDS, Effect.GRANTS),
  ROUTINE_COMMANDS("commands.routine", Type.COMMANDS, Effect.GRANTS),
  ALWAYS_ASK_COMMANDS("commands.always_ask", Type.COMMANDS, Effect.RESTRICTS),
  WRITE("filesystem.write", Type.PATHS, Effect.GRANTS),
  READ("filesystem.read", Type.PATHS, Effect.LIMITS),
  HIDE("filesystem.hide", Type.PATTERNS, Effect.RESTRICTS),
  UNHIDE("filesystem.unhide", Type.PATHS, Effect.GRANTS),
  LEND_PATHS("filesystem.lend", Type.PATHS, Effect.GRANTS),
  FLOOR("filesystem.floor", Type.PATTERNS, Effect.RESTRICTS),
  PRIVATE_CACHES("filesystem.private_caches", Type.SWITCH, Effect.RESTRICTS),
  PASS_VARIABLES("environment.pass", Type.VARIABLES, Effect.GRANTS),
  SET_VARIABLES("environment.set", Type.ASSIGNMENTS, Effect.GRANTS),
  REMOVE_VARIABLES("environment.remove", Type.VARIABLES, Effect.RESTRICTS),
  LEND_VARIABLES("environment.lend", Type.VARIABLES, Effect.GRANTS),
  HOSTS("network.allow", Type.HOSTS, Effect.GRANTS),
  LISTEN("network.listen", Type.PORTS, Effect.GRANTS),
  SOCKETS("network.sockets", Type.PATHS, Effect.GRANTS),
  GIT_COMMIT("git.commit", Type.BRANCHES, Effect.GRANTS),
  GIT_PUSH("git.push", Type.BRANCHES, Effect.GRANTS),
  GIT_REWRITE("git.rewrite", Type.BRANCHES, Effect.GRANTS),
  TIMEOUT("limits.timeout", Type.DURATION, Effect.LIMITS),
  MEMORY("limits.memory", Type.SIZE, Effect.LIMITS),
  PROCESSES("limits.processes", Type.COUNT, Effect.LIMITS),
  FILE_SIZE("limits.file_size", Type.SIZE, Effect.LIMITS),
  TIER("linux.tier", Type.TIER, Effect.CHOOSES),
  LANDLOCK_ABI("linux.landlock_abi", Type.COUNT, Effect.CHOOSES),
  WSL_INTEROP("wsl.interop", Type.SWITCH, Effect.GRANTS);

  /** What a value looks like. Lists add up across layers; of other values, the last one counts. */
  public enum Type {
    SWITCH,
    MODE,
    TIER,
    DURATION,
    SIZE,
    COUNT,
    /** A program and its arguments, which together are one value. */
    ARGUMENTS,
    GUARANTEES,
    TOOLS,
    COMMANDS,
    RULES,
    PATHS,
    /** Paths, or names that match at any depth. */
    PATTERNS,
    VARIABLES,
    /** A table of variables, each of which is one entry. */
    ASSIGNMENTS,
    /** Names of branches, where {@code *} stands for any text. */
    BRANCHES,
    CREDENTIALS,
    HOSTS,
    PORTS;

    public boolean isList() {
      return compareTo(GUARANTEES) >= 0;
    }
  }

  /** Which way a setting moves the boundary, and so which layers may make it. */
  public enum Effect {
    /** An entry, or {@code true}, allows less. */
    RESTRICTS,
    /** An entry, or {@code true}, allows more. */
    GRANTS,
    /** A smaller value allows less. */
    LIMITS,
    /** Picks a mechanism, which is for the person or the administrator alone. */
    CHOOSES
  }

  private final String path;
  private final Type type;
  private final Effect effect;

  Key(String path, Type type, Effect effect) {
    this.path = path;
    this.type = type;
    this.effect = effect;
  }

  public Type type() {
    return type;
  }

  public Effect effect() {
    return effect;
  }

  /** The dotted name, as in a profile. */
  @Override
  public String toString() {
    return path;
  }
}
