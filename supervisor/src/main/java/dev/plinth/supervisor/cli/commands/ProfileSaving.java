package dev.plinth.supervisor.cli.commands;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Setting;
import dev.plinth.profiles.config.ProfileEdit;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.supervisor.base.AtomicFile;
import dev.plinth.supervisor.base.Diff;
import dev.plinth.supervisor.base.Palette;
import dev.plinth.supervisor.base.SafeText;
import dev.plinth.supervisor.session.ProfileControl;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Writes the person's additions into their profile's file. */
final class ProfileSaving {
  private static final int MAX_DIFF_LINES = 200;
  private static final int MAX_DIFF_COLUMNS = 500;

  private ProfileSaving() {}

  /** Checks, records and saves the entries, and returns the lines that show the change. */
  static synchronized List<String> save(
      ProfileControl control, List<Setting> entries, Palette palette) throws IOException {
    // A config that is a link into the person's dotfiles stays one.
    Path file = LinkResolver.resolve(control.fileToSave());
    String name = OsText.of(file);
    boolean exists = Files.exists(file);
    byte[] before = exists ? Files.readAllBytes(file) : new byte[0];
    byte[] after = OsText.encode(ProfileEdit.adding(OsText.decode(before), name, entries));
    if (exists && !Files.isWritable(file)) {
      throw new PlinthException(
          name + " is read-only, so nothing was allowed. Make it writable, or leave out --save.");
    }
    control.record(entries, file);
    List<String> lines =
        new ArrayList<>(
            new Diff(palette, MAX_DIFF_LINES, MAX_DIFF_COLUMNS).lines(name, before, after));
    if (lines.isEmpty()) {
      return List.of(SafeText.line(name) + " has that already.");
    }
    AtomicFile.replace(
        file,
        draft -> {
          Files.write(draft, after);
          if (exists && !HostSystem.WINDOWS.isCurrent()) {
            Files.setPosixFilePermissions(draft, Files.getPosixFilePermissions(file));
          }
        });
    lines.add(0, "Saved in " + SafeText.line(name) + ":");
    return lines;
  }
}
