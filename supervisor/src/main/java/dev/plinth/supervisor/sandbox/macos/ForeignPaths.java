package dev.plinth.supervisor.sandbox.macos;

import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.files.FileLayout;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Maps Windows' paths to the form that macOS writes: {@code C:\src} is {@code /C:/src}. */
final class ForeignPaths {
  private ForeignPaths() {}

  static FileLayout posix(FileLayout layout) {
    Map<String, String> floor = new LinkedHashMap<>();
    layout.floorPaths().forEach((path, rule) -> floor.put(posix(path), rule));
    return new FileLayout(
        posix(layout.writable()),
        posix(layout.caches()),
        floor,
        layout.floorNames(),
        posix(layout.readable()),
        posix(layout.hidden()),
        layout.hiddenNames(),
        Map.of());
  }

  static List<String> posix(List<String> paths) {
    return paths.stream().map(ForeignPaths::posix).toList();
  }

  static String posix(String path) {
    if (!HostSystem.WINDOWS.isCurrent()) {
      return path;
    }
    return path.matches("[A-Za-z]:[\\\\/]") ? "/" : "/" + path.replace('\\', '/');
  }

  /** The path as this system writes it. */
  static String local(String path) {
    return HostSystem.WINDOWS.isCurrent() ? path.substring(1).replace('/', '\\') : path;
  }
}
