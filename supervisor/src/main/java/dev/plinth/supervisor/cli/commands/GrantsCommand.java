package dev.plinth.supervisor.cli.commands;

import dev.plinth.supervisor.approval.GrantFile;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.cli.WorkspaceOption;
import dev.plinth.supervisor.session.Workspaces;
import java.util.List;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code plinth grants}. */
@Command(
    name = "grants",
    description = "List and revoke \"always\" answers.",
    footer = {
      "%nExamples:",
      "  plinth grants",
      "  plinth grants revoke 3f9c01ab",
      "  plinth grants revoke --all"
    },
    subcommands = {GrantsCommand.Listing.class, GrantsCommand.Revoke.class})
public final class GrantsCommand extends GrantsListing {
  @Command(name = "list", description = "List them. The same as plinth grants.")
  static final class Listing extends GrantsListing {}

  @Command(name = "revoke", description = "Take answers back, from the next call of any session.")
  static final class Revoke extends Subcommand {
    @Mixin private final WorkspaceOption workspace = new WorkspaceOption();

    @Parameters(arity = "0..*", paramLabel = "ID", description = "Ids from plinth grants.")
    private List<String> ids = List.of();

    @Option(names = "--all", description = "Every grant of this workspace.")
    private boolean all;

    @Override
    protected int run() {
      if (all == !ids.isEmpty()) {
        return fail("name grants by their ids from `plinth grants`, or give --all.");
      }
      GrantFile file = supervisor().grants();
      List<GrantFile.Entry> chosen =
          all
              ? file.entries(
                  Workspaces.choose(invocation().directory(), workspace.value().orElse(null)))
              : file.entries().stream().filter(entry -> ids.contains(entry.id())).toList();
      for (String id : ids) {
        if (chosen.stream().noneMatch(entry -> entry.id().equals(id))) {
          return fail(
              "there is no grant \"" + id + "\", so none was revoked. See `plinth grants`.");
        }
      }
      supervisor().revoke(chosen);
      chosen.forEach(entry -> println("Revoked " + SafeText.line(entry.grant().toString())));
      return 0;
    }
  }
}
