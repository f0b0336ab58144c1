package dev.plinth.supervisor.base.windows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.plinth.bridge.windows.FileNames;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** A drive C: in memory, with the kinds of name that only NTFS has. It refuses any other path. */
public final class ModelDrives implements Drives {
  public static final String VOLUME = "Volume{01234567-89ab-cdef-0123-456789abcdef}";

  private final Map<String, String> names = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> links = new HashMap<>();
  private final Map<String, List<String>> hardLinks = new HashMap<>();
  private final Map<String, String> drives =
      new HashMap<>(Map.of("C:", "\\Device\\HarddiskVolume1"));

  public ModelDrives files(String... paths) {
    for (String path : paths) {
      for (String known = path; known.contains("\\"); known = parent(known)) {
        names.put(known, PathSyntax.nameOf(known));
      }
    }
    return this;
  }

  public ModelDrives shortName(String path, String alias) {
    names.put(parent(path) + "\\" + alias, PathSyntax.nameOf(path));
    return this;
  }

  public ModelDrives link(String path, String target) {
    links.put(path, target);
    return files(path);
  }

  public ModelDrives hardLink(String path, String other) {
    hardLinks.put(path, List.of(path, other));
    return files(path, other);
  }

  public ModelDrives drive(String drive, String target) {
    drives.put(drive, target);
    return this;
  }

  @Override
  public FileNames.@Nullable Entry find(String path) {
    assertThat(path).startsWith("C:\\");
    String name = names.get(path);
    return name == null
        ? null
        : new FileNames.Entry(name, links.containsKey(parent(path) + "\\" + name));
  }

  @Override
  public @Nullable String readLink(String path) {
    return links.get(path);
  }

  @Override
  public List<String> hardLinks(String path) {
    return hardLinks.getOrDefault(path, List.of(path));
  }

  @Override
  public List<String> list(String directory) {
    assertThat(directory).startsWith("C:\\");
    return names.entrySet().stream()
        .filter(entry -> parent(entry.getKey()).equalsIgnoreCase(directory))
        .map(Map.Entry::getValue)
        .distinct()
        .toList();
  }

  @Override
  public @Nullable String driveTarget(String drive) {
    return drives.get(drive);
  }

  @Override
  public @Nullable String mountPoint(String volume) {
    return volume.equalsIgnoreCase(VOLUME) ? "C:\\" : null;
  }

  private static String parent(String path) {
    return path.substring(0, path.lastIndexOf('\\'));
  }
}
