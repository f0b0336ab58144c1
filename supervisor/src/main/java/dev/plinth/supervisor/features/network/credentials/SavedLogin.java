package dev.plinth.supervisor.features.network.credentials;

import dev.plinth.profiles.network.Endpoint;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A login in a package tool's settings. Commands see those settings without it, so the proxy adds
 * it to the requests that have none.
 *
 * @param path where the registry is on its host
 */
public record SavedLogin(
    String name, Endpoint host, String path, String header, String value, List<String> secrets)
    implements Credential {
  /** Git has logins of its own, and offers them only after a request without one has failed. */
  private static final Pattern GIT = Pattern.compile("/info/(refs|lfs)|/git-\\w+-pack$");

  @Override
  public List<Endpoint> hosts() {
    return List.of(host);
  }

  /** Of one host's logins, the one whose path fits best. Packages often lie beside the index. */
  public static Optional<SavedLogin> choose(List<Credential> ofHost, String requested) {
    return ofHost.stream()
        .filter(each -> each instanceof SavedLogin && !GIT.matcher(requested).find())
        .map(SavedLogin.class::cast)
        .max(
            Comparator.comparingInt(
                each -> requested.startsWith(each.path) ? each.path.length() : 0));
  }

  @Override
  public String toString() {
    return name;
  }
}
