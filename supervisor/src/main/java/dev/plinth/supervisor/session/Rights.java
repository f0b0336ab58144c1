package dev.plinth.supervisor.session;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Key;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.files.Act;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.files.Zone;
import dev.plinth.supervisor.host.Distribution;
import dev.plinth.supervisor.host.Nest;
import dev.plinth.supervisor.pipeline.Loan;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a session's profile lets a command see and change. For now, only temp can change. */
final class Rights {
  private final Distribution distribution;
  private final Profile profile;
  private final Surroundings where;

  Rights(Distribution distribution, Profile profile, Surroundings where) {
    this.distribution = distribution;
    this.profile = profile;
    this.where = where;
  }

  FileRules files() {
    return new FileRules() {
      @Override
      public Zone zoneOf(String path) {
        return OsText.path(path).startsWith(where.workspace()) ? Zone.WORKSPACE : Zone.OUTSIDE;
      }

      @Override
      public Denial judgeWrite(String path, Act act) {
        return new Denial(
            Denial.Kind.WRITE, path, "read-only", "this build changes only temp", "Write there.");
      }

      @Override
      public @Nullable Denial judgeTempWrite(String path, Act act) {
        return null;
      }

      @Override
      public @Nullable Denial judgeHardLinked(String path, long device, long inode) {
        return null;
      }

      @Override
      public @Nullable Denial judgeRead(String path) {
        return null;
      }

      @Override
      public FileLayout layout() {
        return new FileLayout(
            List.of(),
            List.of(),
            Map.of(),
            List.of(),
            List.of("/"),
            List.of(OsText.of(new Nest(where.home()).root().resolve("run"))),
            List.of(),
            Map.of());
      }
    };
  }

  FileRules files(boolean readOnly, Loan loan) {
    return files();
  }

  Map<String, String> environment(Map<String, String> callers, Loan loan) {
    return callers;
  }

  List<Path> visible(Path directory) {
    List<Path> paths = new ArrayList<>(List.of(distribution.root(), directory));
    profile.texts(Key.SOCKETS).forEach(socket -> paths.add(OsText.path(socket)));
    return paths;
  }

  static UnaryOperator<String> mask(Map<String, String> environment) {
    return text -> text;
  }

  static boolean isInstructionFile(String path, String workspace) {
    return Stream.of("AGENTS.md", "CLAUDE.md", "PLATONIC.md")
        .anyMatch(name -> path.equalsIgnoreCase(workspace + "/" + name));
  }
}
