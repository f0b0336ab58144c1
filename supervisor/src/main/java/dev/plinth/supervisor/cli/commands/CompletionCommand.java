package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.Spelling;
import dev.plinth.supervisor.cli.Subcommand;
import java.util.List;
import picocli.AutoComplete;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** {@code plinth completion}. */
@Command(
    name = "completion",
    description = {"Print a completion script for bash or zsh.", ""},
    footerHeading = "%nExamples:%n",
    footer = {
      "  plinth completion > ~/.local/share/bash-completion/completions/plinth",
      "  source <(plinth completion zsh)"
    })
public final class CompletionCommand extends Subcommand {
  @Parameters(
      arity = "0..1",
      paramLabel = "SHELL",
      description = "bash or zsh; one script serves both.")
  private String shell = "bash";

  @Override
  protected int run() {
    Spelling.choose("shell", shell, List.of("bash", "zsh"));
    print(AutoComplete.bash("plinth", CommandName.table().model()));
    return 0;
  }
}
