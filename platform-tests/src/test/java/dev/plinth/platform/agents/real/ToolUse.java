package dev.plinth.platform.agents.real;

/**
 * A tool call as a model makes it.
 *
 * @param input a map of arguments, or the text for a tool that takes free text
 */
public record ToolUse(String tool, Object input) {}
