package dev.plinth.supervisor.pipeline.bash;

import java.util.List;

/**
 * What a command line would do, whichever shell it is written for.
 *
 * @param shown the command as a prompt should show it
 * @param unclear why parts of it could not be read, as a clause each
 */
public record Analysis(String shown, List<CommandStep> steps, List<String> unclear) {}
