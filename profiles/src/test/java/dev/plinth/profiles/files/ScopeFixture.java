package dev.plinth.profiles.files;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.config.ProfileLoader;
import dev.plinth.profiles.floor.Act;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** A throwaway home with a project in it. */
public abstract class ScopeFixture {
  public final Map<String, String> environment = new HashMap<>();
  public final Set<Path> inGit = new HashSet<>();
  private final Predicate<Path> isInGit = inGit::contains;
  public Path home;
  public Path workspace;
  public String flag;

  @BeforeEach
  void makeHome(@TempDir Path temp) throws IOException {
    home = Files.createDirectories(temp.toRealPath().resolve("home"));
    workspace = Files.createDirectories(home.resolve("project"));
  }

  public FileRules scope() {
    return startedIn();
  }

  /** With agents started in these folders. */
  public FileRules startedIn(Path... folders) {
    Surroundings where = new Surroundings(home, workspace, Map.copyOf(environment));
    Profile profile = ProfileLoader.system().load(where, flag, home);
    return FileRules.of(
        profile,
        where,
        home.resolve("checkout/supervisor/target/plinth"),
        isInGit,
        List.of(folders));
  }

  public void profile(String toml) throws IOException {
    flag = write("~/profile.toml", toml).toString();
  }

  public Path path(String name) {
    return name.startsWith("~/") ? home.resolve(name.substring(2)) : workspace.resolve(name);
  }

  public Path write(String name, String text) throws IOException {
    Files.createDirectories(path(name).getParent());
    return Files.writeString(path(name), text);
  }

  public void link(String name, String target) throws IOException {
    Files.createDirectories(path(name).getParent());
    Files.createSymbolicLink(path(name), path(target));
  }

  public String verdict(String name, Act act) {
    return rule(scope().judgeWrite(path(name).toString(), act));
  }

  public String creating(String name) {
    return verdict(name, Act.CREATE);
  }

  public String reading(String name) {
    return rule(scope().judgeRead(path(name).toString()));
  }

  public static String rule(Denial denial) {
    return denial == null ? "allowed" : denial.rule();
  }
}
