package dev.plinth.supervisor.workspace.repository;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.floor.GitDataWrites;
import dev.plinth.supervisor.base.AtomicFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What Plinth made in one repository. It lies in the git directory, so it is on the floor, and it
 * moves and ends with the repository. Losing what it made only makes the gate stricter.
 *
 * <p>After a version line, each line is "kind value name".
 */
public final class OwnershipRecord {
  public static final String FILE = GitDataWrites.OWNERSHIP_FILE;
  private static final String HEADER = "plinth-made 2";

  /**
   * It knows only branches, commits, pushes and the repository, and not whose edits a commit holds.
   */
  private static final String FIRST_HEADER = "plinth-made 1";

  private static final String UNBORN = "-";
  private static final String WITH_EDITS = "edits";
  private static final String REPOSITORY = "repository .";
  private static final String REMOTE = "remote ";
  private static final int MAX_LINES = 5000;
  private static final Object UPDATING = new Object();

  private final Repository repository;

  /** Values by "kind name", oldest first. */
  private final Map<String, String> facts = new LinkedHashMap<>();

  private OwnershipRecord(Repository repository) {
    this.repository = repository;
  }

  public static OwnershipRecord in(Repository repository) {
    OwnershipRecord made = new OwnershipRecord(repository);
    List<String> lines;
    try {
      lines = OsText.decode(Files.readAllBytes(made.file())).lines().toList();
    } catch (NoSuchFileException e) {
      return made;
    } catch (IOException e) {
      throw new PlinthException("cannot read " + made.file() + " (" + e + "). Delete it.", e);
    }
    if (!lines.isEmpty() && !List.of(HEADER, FIRST_HEADER).contains(lines.get(0))) {
      throw new PlinthException(
          made.file() + " is damaged or from a newer Plinth. Update Plinth, or delete the file.");
    }
    lines.stream()
        .map(line -> line.split(" ", 3))
        .filter(fields -> fields.length == 3)
        .forEach(fields -> made.facts.put(fields[0] + " " + fields[2], fields[1]));
    return made;
  }

  public static void update(Repository repository, Consumer<OwnershipRecord> change)
      throws IOException {
    synchronized (UPDATING) {
      OwnershipRecord made = in(repository);
      Map<String, String> before = new HashMap<>(made.facts);
      change.accept(made);
      if (!made.facts.equals(before)) {
        made.save();
      }
    }
  }

  /** Whether Plinth made the branch and nobody else has moved it since. */
  public boolean branch(String name) {
    return tipOf(name).equals(facts.get("branch " + name));
  }

  public boolean commit(String id) {
    return facts.containsKey("commit " + id);
  }

  /** Whether Plinth made the commit from changes that someone else had left uncommitted. */
  public boolean holdsEdits(String id) {
    return WITH_EDITS.equals(facts.get("commit " + id));
  }

  public boolean anyHoldsEdits() {
    return facts.containsValue(WITH_EDITS);
  }

  /** Whether the remote's branch is still where Plinth, which made it, left it. */
  public boolean pushed(String remote, String ref, String id) {
    return id.equals(facts.get(pushKey(remote, ref)));
  }

  public boolean repository() {
    return facts.containsKey(REPOSITORY);
  }

  /** Whether Plinth made the repository and nobody else has committed or stashed in it since. */
  public boolean wholeRepository() {
    return repository() && fingerprint().equals(facts.get(REPOSITORY));
  }

  /** Whether Plinth made the tag and nobody else has replaced it since. */
  public boolean tag(String name) {
    String id = repository.idOf("refs/tags/" + name);
    return id != null && id.equals(facts.get("tag " + name));
  }

  /** Whether Plinth made this clone or linked worktree, in a folder that held nothing. */
  public boolean tree() {
    return treeStamp().equals(facts.get(treeKey()));
  }

  /** Whether a command, and not the person, chose the remote's URL. */
  public boolean remote(String name) {
    return facts.containsKey(REMOTE + name);
  }

  /** The blob that a protected file held until the gate put this one there, or null. */
  public @Nullable String replacedBy(Path file, String blob) {
    return facts.get(versionKey(file, blob));
  }

  public void noteTag(String name) {
    String id = repository.idOf("refs/tags/" + name);
    facts.compute("tag " + name, (key, old) -> id);
  }

  public void noteTree() {
    facts.put(treeKey(), treeStamp());
  }

  public void noteRemote(String name) {
    facts.put(REMOTE + name, "+");
  }

  public void noteReplaced(Path file, String old, String blob) {
    facts.putIfAbsent(versionKey(file, blob), old);
  }

  private static String versionKey(Path file, String blob) {
    return "version " + digest(OsText.of(file)) + " " + blob;
  }

  private String treeKey() {
    return "tree "
        + digest(OsText.of(repository.commonDirectory().relativize(repository.gitDirectory())));
  }

  /** The person may later give a worktree of their own the same name. */
  private String treeStamp() {
    try {
      return Files.getLastModifiedTime(repository.gitDirectory().resolve("commondir")).toString();
    } catch (IOException notLinked) {
      return "+";
    }
  }

  public void noteBranch(String name) {
    boolean exists = !tipOf(name).equals(UNBORN) || name.equals(repository.currentBranch());
    facts.remove("branch " + name);
    if (exists) {
      facts.put("branch " + name, tipOf(name));
    }
  }

  public void noteCommit(String id) {
    facts.putIfAbsent("commit " + id, "+");
  }

  public void noteEdits(String id) {
    facts.put("commit " + id, WITH_EDITS);
  }

  public void notePush(String remote, String ref, String id) {
    facts.put(pushKey(remote, ref), id);
  }

  public void noteRepository() {
    facts.put(REPOSITORY, fingerprint());
  }

  /** The repository now holds someone's edits, so it is no longer wholly Plinth's. */
  public void noteOthersWork() {
    facts.replace(REPOSITORY, "+");
  }

  /** A remote may be a URL with a password in it. */
  private static String pushKey(String remote, String ref) {
    return "pushed " + digest(remote) + " " + ref;
  }

  private String tipOf(String branch) {
    return Objects.requireNonNullElse(repository.idOf("refs/heads/" + branch), UNBORN);
  }

  private String fingerprint() {
    return digest(
        new TreeMap<>(repository.refsUnder("refs/heads/")) + repository.idOf("refs/stash"));
  }

  private static String digest(String text) {
    return UUID.nameUUIDFromBytes(OsText.encode(text)).toString();
  }

  private Path file() {
    return repository.commonDirectory().resolve(FILE);
  }

  private void save() throws IOException {
    StringBuilder text = new StringBuilder(HEADER).append('\n');
    int excess = facts.size() - MAX_LINES;
    for (Map.Entry<String, String> fact : facts.entrySet()) {
      String[] key = fact.getKey().split(" ", 2);
      if (fact.getKey().equals(REPOSITORY) || fact.getKey().startsWith(REMOTE) || excess-- <= 0) {
        text.append(String.join(" ", key[0], fact.getValue(), key[1])).append('\n');
      }
    }
    AtomicFile.replace(file(), draft -> Files.write(draft, OsText.encode(text.toString())));
  }
}
