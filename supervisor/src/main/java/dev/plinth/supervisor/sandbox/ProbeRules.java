package dev.plinth.supervisor.sandbox;

import dev.plinth.profiles.Denial;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.files.FileRules;
import dev.plinth.profiles.floor.Act;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.supervisor.base.FileTrees;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** The file rules with which a backend tries itself out on a throwaway folder. */
public record ProbeRules(FileLayout layout, BiPredicate<String, Act> allows) implements FileRules {
  private static final Denial DENIAL = new Denial(Denial.Kind.WRITE, "", "probe", "", "");

  @Override
  public Zone zoneOf(String path) {
    return FileTrees.anyContains(layout.writable(), path) ? Zone.WORKSPACE : Zone.OUTSIDE;
  }

  @Override
  public @Nullable Denial judgeWrite(String path, Act act) {
    return allows.test(path, act) ? null : DENIAL;
  }

  @Override
  public Denial judgeTempWrite(String path, Act act) {
    return DENIAL;
  }

  @Override
  public Denial judgeHardLinked(String path, long device, long inode) {
    return DENIAL;
  }

  @Override
  public @Nullable Denial judgeRead(String path) {
    return null;
  }
}
