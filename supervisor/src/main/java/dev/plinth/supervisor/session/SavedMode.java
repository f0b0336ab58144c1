package dev.plinth.supervisor.session;

import dev.plinth.profiles.Key;
import dev.plinth.profiles.Mode;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Profile;
import dev.plinth.profiles.Setting;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.StateFile;
import org.jspecify.annotations.Nullable;

/**
 * What {@code plinth mode} remembers for new sessions.
 *
 * @param mode null to follow the profile
 */
public record SavedMode(@Nullable Mode mode, boolean planFirst) {
  public static SavedMode read(Nest nest) {
    StateFile file = fileIn(nest);
    Json saved = file.read();
    if (!(saved.fields().getOrDefault("plan_first", false) instanceof Boolean)) {
      throw file.damaged("plan_first is neither true nor false");
    }
    try {
      String mode = saved.text("mode");
      return new SavedMode(mode.isEmpty() ? null : Mode.parse(mode), saved.flag("plan_first"));
    } catch (PlinthException e) {
      throw file.damaged(String.valueOf(e.getMessage()));
    }
  }

  public void save(Nest nest) {
    fileIn(nest)
        .update(
            old ->
                new Json()
                    .put("mode", mode == null ? null : mode.label())
                    .put("plan_first", planFirst));
  }

  /**
   * The mode that a new session starts in. The remembered choice stands in for the person's config,
   * so a profile that they name, a project and the administrator still have their say.
   */
  public Mode modeUnder(Profile profile) {
    if (mode == null) {
      return profile.mode();
    }
    for (Setting setting : profile.settings(Key.MODE)) {
      if (setting.layer() == Setting.Layer.FLAG) {
        return profile.mode();
      }
      if (setting.layer() == Setting.Layer.PROJECT) {
        return profile.cap(mode.cappedAt((Mode) setting.value()));
      }
    }
    return profile.cap(mode);
  }

  private static StateFile fileIn(Nest nest) {
    return new StateFile(nest, "mode.json");
  }
}
