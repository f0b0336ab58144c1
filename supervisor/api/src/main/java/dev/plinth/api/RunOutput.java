package dev.plinth.api;

/**
 * A command's result, with what it printed.
 *
 * @param result how it ended
 * @param stdout its standard output, read as UTF-8
 * @param stderr its standard error, read as UTF-8
 * @param truncated whether either was cut at 16 MiB
 */
public record RunOutput(RunResult result, String stdout, String stderr, boolean truncated) {}
