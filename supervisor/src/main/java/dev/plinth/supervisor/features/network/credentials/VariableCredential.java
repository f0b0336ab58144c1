package dev.plinth.supervisor.features.network.credentials;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.plinth.profiles.PlinthException;
import dev.plinth.profiles.network.CredentialEntry;
import dev.plinth.profiles.network.Endpoint;
import io.netty.handler.codec.http.HttpHeaders;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A credential whose variable holds a placeholder for commands. */
public final class VariableCredential implements Credential {
  /** Where services take a credential. They might store or publish any other header. */
  private static final List<String> HEADERS =
      List.of(
          "Authorization",
          "Api-Key",
          "ApiKey",
          "Circle-Token",
          "DD-API-Key",
          "DD-Application-Key",
          "Deploy-Token",
          "Job-Token",
          "Ocp-Apim-Subscription-Key",
          "Private-Token",
          "X-Access-Token",
          "X-Api-Key",
          "X-Api-Token",
          "X-Auth-Key",
          "X-Auth-Token",
          "X-Figma-Token",
          "X-Goog-Api-Key",
          "X-JFrog-Art-Api",
          "X-NuGet-ApiKey",
          "X-Vault-Token");

  private static final int MAX_VALUE_LENGTH = 16 * 1024;
  private static final Pattern SCHEME = Pattern.compile("([A-Za-z-]++ ++)?(\\S++)");

  /** Gives the value, or throws {@link PlinthException} with the cause. */
  public interface Source {
    String value();

    /** The values given so far. Nothing is run to find one. */
    default List<String> known() {
      return List.of(value());
    }
  }

  private final CredentialEntry entry;
  private final String placeholder;
  private final Source source;

  public VariableCredential(CredentialEntry entry, String placeholder, Source source) {
    this.entry = entry;
    this.placeholder = placeholder;
    this.source = source;
  }

  @Override
  public String name() {
    return entry.variable();
  }

  @Override
  public List<Endpoint> hosts() {
    return entry.hosts();
  }

  @Override
  public List<String> secrets() {
    return source.known();
  }

  String placeholder() {
    return placeholder;
  }

  /**
   * Puts the value where the placeholder is a whole token, user or password.
   *
   * @return the headers' new values
   */
  public List<String> swap(HttpHeaders headers) {
    List<String> sent = new ArrayList<>();
    for (String name : HEADERS) {
      List<String> values = headers.getAll(name);
      String swapped = values.size() == 1 ? swapped(values.get(0)) : null;
      if (swapped != null) {
        headers.set(name, swapped);
        sent.add(swapped);
      }
    }
    return sent;
  }

  /** Whether {@link #swap} would put the value in. */
  public boolean isIn(HttpHeaders headers) {
    return !new VariableCredential(entry, placeholder, () -> placeholder)
        .swap(headers.copy())
        .isEmpty();
  }

  private @Nullable String swapped(String header) {
    Matcher parts = SCHEME.matcher(header);
    if (!parts.matches()) {
      return null;
    }
    String scheme = Objects.requireNonNullElse(parts.group(1), "");
    if (parts.group(2).equals(placeholder)) {
      return scheme + value();
    }
    List<String> login =
        scheme.strip().equalsIgnoreCase("Basic") ? login(parts.group(2)) : List.of();
    if (!login.contains(placeholder)) {
      return null;
    }
    String real =
        login.stream()
            .map(part -> part.equals(placeholder) ? value() : part)
            .collect(Collectors.joining(":"));
    return scheme + Base64.getEncoder().encodeToString(real.getBytes(ISO_8859_1));
  }

  private static List<String> login(String encoded) {
    try {
      return List.of(new String(Base64.getDecoder().decode(encoded), ISO_8859_1).split(":", 2));
    } catch (IllegalArgumentException notBase64) {
      return List.of();
    }
  }

  private String value() {
    String value = source.value();
    if (value.length() > MAX_VALUE_LENGTH || !value.matches("[ -~]++")) {
      throw new PlinthException(
          "its value is not one line of plain ASCII text, at most 16 KiB long");
    }
    return value;
  }
}
