package dev.plinth.supervisor.sandbox.linux.mounts;

import dev.plinth.bridge.linux.Stat;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.files.FileLayout;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.supervisor.sandbox.Launch;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.sandbox.linux.setup.LandlockRules;
import dev.plinth.supervisor.sandbox.linux.setup.SecretMounts;
import dev.plinth.supervisor.sandbox.linux.setup.SessionSetup;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Applies {@code filesystem.read} without a broker, through Landlock. */
record ReadLimits(SessionSetup setup, Launch launch) {
  /** The session's own, in this tier. */
  private static final List<String> PRIVATE = List.of("/tmp", "/dev", "/proc");

  boolean apply() {
    return !layout().readable().contains("/");
  }

  /** The host's trees that can be read. */
  List<String> open() {
    return Stream.concat(layout().readable().stream(), setup.kept(layout()).stream()).toList();
  }

  LandlockRules layer(SecretMounts secrets) throws IOException {
    if (setup.settings().landlockAbi() == 0) {
      throw new IOException(
          "limit what is read (filesystem.read) without Landlock: use a profile without that limit");
    }
    LandlockRules layer = LandlockRules.forReadsOnly(setup.root(), setup.settings().landlockAbi());
    try {
      // Around the secrets, since the mount over one comes off when the host replaces it.
      for (String tree : layout().readable()) {
        layer.allowReadingAround(tree, new Subtrees(), setup.protectedReads(launch.files()));
      }
      for (String tree : Stream.concat(setup.kept(layout()).stream(), PRIVATE.stream()).toList()) {
        layer.allowReading(tree);
      }
      for (Map.Entry<String, Path> substitute : secrets.substitutes().entrySet()) {
        if (Subtrees.anyContains(layout().readable(), substitute.getKey())) {
          layer.allowReading(OsText.of(substitute.getValue().toRealPath()));
        }
      }
      Stdio stdio = launch.command().stdio();
      if (stdio.in() >= 0
          && (stdio.in() == stdio.terminal() || Stat.of((int) stdio.in()).type() == Stat.S_IFREG)) {
        layer.allowReading((int) stdio.in());
      }
      return layer;
    } catch (IOException | RuntimeException e) {
      layer.close();
      throw e;
    }
  }

  private FileLayout layout() {
    return launch.files().layout();
  }
}
