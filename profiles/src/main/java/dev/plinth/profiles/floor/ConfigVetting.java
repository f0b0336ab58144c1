package dev.plinth.profiles.floor;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.paths.GitConfig;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Which changes to a repository's configuration may pass the git gate. */
public final class ConfigVetting {
  /** Keys that name no program, file or host, and that loosen no check. */
  private static final Pattern HARMLESS =
      Pattern.compile(
          "(user|author|committer)\\.(name|email)|(color|advice|status|column)\\.[\\w.]+"
              + "|core\\.(quotepath|autocrlf|safecrlf|eol|filemode|ignorecase|longpaths|abbrev"
              + "|whitespace|compression|preloadindex|untrackedcache|sparsecheckout(cone)?)"
              + "|index\\.(sparse|version)|pull\\.(rebase|ff|autostash)|commit\\.(cleanup|verbose)"
              + "|merge\\.(conflictstyle|ff|renames|renamelimit|stat|log|autostash)"
              + "|rebase\\.(autosquash|autostash|stat)|push\\.(default|autosetupremote)"
              + "|diff\\.(algorithm|renames|renamelimit|noprefix|mnemonicprefix|context|colormoved)"
              + "|log\\.(date|decorate|follow)|(branch|tag)\\.sort|fetch\\.(prune|parallel)"
              + "|protocol\\.version|gc\\.auto|maintenance\\.auto|rerere\\.(enabled|autoupdate)"
              + "|add\\.ignoreerrors");

  /** What git itself sets for a branch, a remote or a submodule, and who commits. */
  private static final Pattern VETTED =
      Pattern.compile(
          "branch\\..+\\.(?!mergeoptions$)[\\w-]+"
              + "|remote\\..+\\.(url|fetch|tagopt|promisor|partialclonefilter)"
              + "|submodule\\.(.+\\.)?(url|active|update)"
              + "|core\\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase"
              + "|precomposeunicode|symlinks|worktree)"
              + "|extensions\\.\\w+|"
              + HARMLESS.pattern());

  private ConfigVetting() {}

  /** Takes a normalised key. */
  public static boolean isHarmless(String key) {
    return HARMLESS.matcher(key).matches();
  }

  /** Whether the new text of a config file differs from the old in vetted keys alone. */
  static boolean isVetted(Path old, Path draft, boolean keepsRemotes) {
    try {
      Set<GitConfig.Entry> before = Files.exists(old) ? settingsIn(old) : Set.of();
      Set<GitConfig.Entry> after = settingsIn(draft);
      return Stream.concat(before.stream(), after.stream())
          .filter(setting -> before.contains(setting) != after.contains(setting))
          .allMatch(
              setting ->
                  VETTED.matcher(setting.key()).matches()
                      && !(setting.key().startsWith("submodule.")
                          && setting.value().startsWith("!"))
                      && !(keepsRemotes && setting.key().startsWith("remote.")));
    } catch (IOException e) {
      return false;
    }
  }

  private static Set<GitConfig.Entry> settingsIn(Path file) throws IOException {
    GitConfig config = GitConfig.parse(OsText.decode(Files.readAllBytes(file)));
    if (!config.wellFormed()) {
      throw new IOException("git would refuse " + file);
    }
    return new HashSet<>(config.entries());
  }
}
