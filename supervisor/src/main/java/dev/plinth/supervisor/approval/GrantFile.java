package dev.plinth.supervisor.approval;

import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Json;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.base.StateFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** The "always" answers of every workspace. They live here and never in config. */
public final class GrantFile {
  /** One answer. Its id is what {@code plinth grants revoke} takes. */
  public record Entry(String id, String workspace, Grant grant, String time) {
    public Json json() {
      return new Json()
          .put("id", id)
          .put("workspace", workspace)
          .put("tool", grant.tool())
          .put("subject", grant.subject())
          .put("time", time);
    }
  }

  private record Snapshot(String stamp, List<Entry> entries) {}

  private final StateFile file;
  private volatile Snapshot cached = new Snapshot("", List.of());

  public GrantFile(Nest nest) {
    file = new StateFile(nest, "grants.json");
  }

  /**
   * Everything that the file holds now.
   *
   * @throws PlinthException if it is damaged
   */
  public List<Entry> entries() {
    if (!Files.exists(file.path())) {
      return List.of();
    }
    String stamp = stamp();
    Snapshot snapshot = cached;
    if (!stamp.equals(snapshot.stamp())) {
      snapshot = new Snapshot(stamp, parse(file.read()));
      cached = snapshot;
    }
    return snapshot.entries();
  }

  public List<Entry> entries(Path workspace) {
    String name = OsText.of(workspace);
    return entries().stream().filter(entry -> entry.workspace().equals(name)).toList();
  }

  void add(Path workspace, List<Grant> grants) {
    String name = OsText.of(workspace);
    String now = Instant.now().truncatedTo(ChronoUnit.SECONDS).toString();
    change(
        entries -> {
          for (Grant grant : grants) {
            if (entries.stream()
                .noneMatch(old -> old.workspace().equals(name) && old.grant().equals(grant))) {
              entries.add(
                  new Entry(UUID.randomUUID().toString().substring(0, 8), name, grant, now));
            }
          }
        });
  }

  public void revoke(Collection<Entry> revoked) {
    change(entries -> entries.removeAll(revoked));
  }

  private void change(Consumer<List<Entry>> edit) {
    file.update(
        content -> {
          List<Entry> entries = new ArrayList<>(parse(content));
          edit.accept(entries);
          return content.put("grants", entries.stream().map(Entry::json).toList());
        });
  }

  private List<Entry> parse(Json content) {
    if (content.fields().isEmpty()) {
      return List.of();
    }
    if (!(content.fields().get("grants") instanceof List<?> listed)) {
      throw file.damaged("it has no list of grants");
    }
    List<Entry> entries = new ArrayList<>();
    for (Object element : listed) {
      if (!(element instanceof Json json)
          || !json.fields().keySet().containsAll(List.of("id", "workspace", "tool", "subject"))) {
        throw file.damaged("grant " + (entries.size() + 1) + " is incomplete");
      }
      Grant grant = new Grant(json.text("tool"), json.text("subject"));
      entries.add(new Entry(json.text("id"), json.text("workspace"), grant, json.text("time")));
    }
    return List.copyOf(entries);
  }

  private String stamp() {
    try {
      BasicFileAttributes seen = Files.readAttributes(file.path(), BasicFileAttributes.class);
      return seen.fileKey()
          + " "
          + seen.lastModifiedTime().to(TimeUnit.NANOSECONDS)
          + " "
          + seen.size();
    } catch (IOException e) {
      throw file.damaged(e.toString());
    }
  }
}
