package dev.plinth.supervisor.features.network.credentials;

import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.Surroundings;
import dev.plinth.profiles.floor.Zone;
import dev.plinth.profiles.network.CredentialEntry;
import dev.plinth.profiles.paths.FilesystemSnapshot;
import dev.plinth.profiles.paths.LinkResolver;
import dev.plinth.profiles.paths.Subtrees;
import dev.plinth.profiles.paths.TempFolders;
import dev.plinth.supervisor.base.Nest;
import dev.plinth.supervisor.features.AdmittedCall;
import dev.plinth.supervisor.sandbox.Sandbox;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What a session's calls share: placeholders, values that commands printed, and the authority. */
public final class SessionCredentials {
  private static final Set<String> GH_VARIABLES =
      Set.of("GH_TOKEN", "GITHUB_TOKEN", "GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN");

  private final Nest nest;
  private final Sandbox sandbox;
  private final Map<String, String> placeholders = new HashMap<>();
  private final Map<List<String>, CredentialCommand> commands = new HashMap<>();
  private @Nullable FilesystemSnapshot settings;
  private List<SavedLogin> saved = List.of();
  private @Nullable SessionTrust trust;

  public SessionCredentials(Nest nest, Sandbox sandbox) {
    this.nest = nest;
    this.sandbox = sandbox;
  }

  /** The entries that have a value. Their variables become placeholders in {@code environment}. */
  public synchronized List<Credential> declared(
      List<CredentialEntry> entries, AdmittedCall call, Map<String, String> environment) {
    List<Credential> credentials = new ArrayList<>();
    for (CredentialEntry entry : entries) {
      String own = call.callerEnvironment().getOrDefault(entry.variable(), "").strip();
      if (entry.command().isEmpty() && own.isEmpty()) {
        continue;
      }
      String placeholder =
          placeholders.computeIfAbsent(
              entry.variable(), any -> "plinth-placeholder-" + UUID.randomUUID());
      VariableCredential.Source source =
          entry.command().isEmpty()
              ? () -> own
              : commands.computeIfAbsent(
                  entry.command(),
                  words ->
                      new CredentialCommand(words, where(call), path -> isWritable(call, path)));
      credentials.add(new VariableCredential(entry, placeholder, source));
      if (own.length() >= ResponseMask.SHORTEST_SECRET) {
        environment.replaceAll((name, value) -> value.replace(own, placeholder));
      }
      environment.put(entry.variable(), placeholder);
      if (GH_VARIABLES.contains(entry.variable())) {
        // Its own folder is hidden, and gh gives up on settings that it may not read.
        // This one stays absent: in a writable one, a command could name a pager for a later call.
        environment.put("GH_CONFIG_DIR", OsText.of(folder(call).resolve("gh")));
      }
    }
    return credentials;
  }

  /** The logins in the person's settings, which are read again when they change. */
  public synchronized List<SavedLogin> saved(AdmittedCall call) {
    if (settings == null || !settings.holds(call.callerEnvironment())) {
      settings = new FilesystemSnapshot(where(call));
      saved = SavedLogins.find(settings, path -> isWritable(call, path));
    }
    return saved;
  }

  /** Made for the first call that needs it, which alone pays for loading the libraries. */
  public synchronized SessionTrust trust(AdmittedCall call) {
    if (trust == null) {
      Path folder = folder(call);
      try {
        trust = new SessionTrust(where(call), path -> isInWritableRoot(call, path), folder);
      } catch (GeneralSecurityException | IOException e) {
        throw new PlinthException(
            "cannot make this session's certificates in %s (%s). Check that its disk is not full."
                .formatted(OsText.of(folder), e),
            e);
      }
    }
    return trust;
  }

  private Path folder(AdmittedCall call) {
    return nest.scratch().resolve(call.sessionId()).resolve("trust");
  }

  private static boolean isInWritableRoot(AdmittedCall call, Path path) {
    return Stream.of(path.normalize(), LinkResolver.resolve(path))
        .anyMatch(each -> call.files().zoneOf(OsText.of(each)) != Zone.OUTSIDE);
  }

  private Surroundings where(AdmittedCall call) {
    return new Surroundings(nest.home(), call.workspace(), call.callerEnvironment());
  }

  /** Whether commands could decide what is found at the path. */
  public boolean isWritable(AdmittedCall call, Path path) {
    String resolved = OsText.of(LinkResolver.resolve(path));
    return isInWritableRoot(call, path)
        || (sandbox.sharesHostNetwork()
            && TempFolders.contain(resolved)
            && !Subtrees.contains(OsText.of(LinkResolver.resolve(nest.home())), resolved));
  }
}
