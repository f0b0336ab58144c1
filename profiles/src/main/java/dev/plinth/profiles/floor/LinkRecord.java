package dev.plinth.profiles.floor;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;

/** The file in which {@link SparedLinks} outlast a supervisor. Any name may hold a newline. */
record LinkRecord(Path file) {
  /** Each starts afresh, so half an entry on a full disk does not spoil the next. */
  private static final String START = "\0\0";

  record Entry(String link, List<String> target) {
    private String text() {
      return START + link + "\0" + String.join("/", target);
    }
  }

  /** The entries whose links are still there. The others are dropped from the file. */
  Set<Entry> load() {
    Set<Entry> live = new LinkedHashSet<>();
    if (!Files.exists(file)) {
      return live;
    }
    try {
      for (String text : OsText.decode(Files.readAllBytes(file)).split("\0{2,}", -1)) {
        String[] fields = text.split("\0", -1);
        if (fields.length == 2
            && !Files.notExists(OsText.path(fields[0]), LinkOption.NOFOLLOW_LINKS)) {
          live.add(new Entry(fields[0], List.of(fields[1].split("/", -1))));
        }
      }
    } catch (IOException e) {
      throw new PlinthException(
          "cannot read %s, which lists the links that commands made. Repair it, or remove it."
              .formatted(OsText.of(file)),
          e);
    }
    try {
      Path draft = OsText.path(OsText.of(file) + ".new");
      Files.write(
          draft, OsText.encode(live.stream().map(Entry::text).collect(Collectors.joining())));
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    } catch (IOException e) {
      // The longer file says the same.
    }
    return live;
  }

  /** False if it could not be written. */
  boolean append(Entry entry) {
    try {
      Files.createDirectories(Objects.requireNonNull(file.getParent()));
      Files.write(file, OsText.encode(entry.text()), CREATE, APPEND);
      return true;
    } catch (IOException e) {
      return false;
    }
  }
}
