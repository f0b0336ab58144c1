package dev.plinth.supervisor.features.git.shim;

import dev.plinth.profiles.PlinthException;
import java.io.IOException;
import java.net.URI;
import java.util.Map;

/** Leads ssh and the git protocol through the call's proxy, which decides about the host. */
public final class Tunnel {
  private Tunnel() {}

  /** The request's arguments are a host and a port. */
  public static void open(ShimRequest request, Map<String, String> environment) throws IOException {
    String target = String.join(" ", request.arguments());
    if (!target.matches("[\\w.:-]+ \\d{1,5}")) {
      throw new PlinthException(
          "\"" + target + "\" is not a host and a port. Check the remote's URL.");
    }
    String host = request.arguments().get(0);
    String port = request.arguments().get(1);
    String proxy = environment.get("HTTPS_PROXY");
    if (host.equals("localhost") || host.equals("127.0.0.1")) {
      request.tunnel(Integer.parseInt(port), "");
    } else if (proxy == null) {
      throw new PlinthException("there is no way to reach " + host + ". Add it to network.allow.");
    } else {
      String authority = (host.contains(":") ? "[" + host + "]" : host) + ":" + port;
      request.tunnel(
          URI.create(proxy).getPort(),
          "CONNECT " + authority + " HTTP/1.1\r\nHost: " + authority + "\r\n\r\n");
    }
  }
}
