package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.approval.GrantFile;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.cli.Subcommand;
import dev.plinth.supervisor.cli.WorkspaceOption;
import java.util.List;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** What {@code plinth grants} and {@code plinth grants list} both do. */
abstract class GrantsListing extends Subcommand {
  @Mixin private final WorkspaceOption workspace = new WorkspaceOption();

  @Option(names = "--json", description = "Print JSON.")
  private boolean json;

  @Override
  protected final int run() {
    GrantFile file = supervisor().grants();
    List<GrantFile.Entry> entries =
        workspace.value().map(LinkResolver::resolve).map(file::entries).orElseGet(file::entries);
    if (json) {
      List<Json> grants = entries.stream().map(GrantFile.Entry::json).toList();
      println(new Json().put("version", 1).put("grants", grants).toString());
      return 0;
    }
    for (GrantFile.Entry entry : entries) {
      println(SafeText.line(entry.id() + "  " + entry.grant() + "  in " + entry.workspace()));
    }
    return 0;
  }
}
