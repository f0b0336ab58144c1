package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.profiles.Denial;
import java.io.IOException;

/** A connection that the rules forbid, as opposed to one that failed. */
public final class ProxyDenied extends IOException {
  private static final long serialVersionUID = 1;

  private final transient Denial denial;

  public ProxyDenied(Denial denial) {
    super(
        "Plinth refused %s (%s): %s. %s"
            .formatted(denial.resource(), denial.rule(), denial.reason(), denial.remedy()));
    this.denial = denial;
  }

  public Denial denial() {
    return denial;
  }
}
