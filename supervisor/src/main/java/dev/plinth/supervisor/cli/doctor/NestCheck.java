package dev.plinth.supervisor.cli.doctor;

import dev.plinth.profiles.OsText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** Whether other users can read or change Plinth's own files. */
final class NestCheck implements Check {
  /** Deep enough for profiles, grants and the ledger. Directories below are made owner-only. */
  private static final int DEPTH = 2;

  @Override
  public String name() {
    return "nest";
  }

  @Override
  public Finding examine(CheckTarget target) throws IOException {
    Path root = target.nest().root();
    String name = OsText.of(root);
    if (!Files.exists(root)) {
      return Finding.of(Severity.OK, name + " does not exist yet");
    }
    if (Files.getFileAttributeView(root, PosixFileAttributeView.class) == null) {
      return Finding.of(
          Severity.NOTE, "the access list of " + name + " is not checked on this system");
    }
    if (!Files.isDirectory(root) || !Files.isWritable(root)) {
      return Finding.of(Severity.CRITICAL, name + " is not a folder that you can write");
    }
    String rights = PosixFilePermissions.toString(Files.getPosixFilePermissions(root));
    List<String> exposed = exposed(root.toRealPath(), rights.endsWith("------"));
    String remedy = "Run: chmod -R go= " + name;
    if (!exposed.isEmpty()) {
      exposed.add(remedy);
      return new Finding(Severity.CRITICAL, "other users can change " + name, exposed);
    }
    return rights.endsWith("------")
        ? Finding.of(Severity.OK, name + " is private")
        : Finding.of(Severity.WARNING, "other users can look into " + name, remedy);
  }

  /** Behind a closed root, only the root's own owner matters. */
  private static List<String> exposed(Path root, boolean closed) throws IOException {
    UserPrincipal person = Files.getOwner(Objects.requireNonNull(root.getParent()));
    List<String> problems = new ArrayList<>();
    try (Stream<Path> tree = Files.walk(root, closed ? 0 : DEPTH)) {
      for (Path entry : tree.filter(path -> !Files.isSymbolicLink(path)).toList()) {
        PosixFileAttributes seen = Files.readAttributes(entry, PosixFileAttributes.class);
        String rights = PosixFilePermissions.toString(seen.permissions());
        String owner = seen.owner().getName();
        if (rights.indexOf('w', 3) >= 0) {
          problems.add(OsText.of(entry) + " has mode " + rights);
        } else if (!seen.owner().equals(person)
            && !Set.of("root", System.getProperty("user.name")).contains(owner)) {
          problems.add(OsText.of(entry) + " belongs to " + owner + "; chown it to yourself");
        }
      }
    }
    return problems;
  }
}
