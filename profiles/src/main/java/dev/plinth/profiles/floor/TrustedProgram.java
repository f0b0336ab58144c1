package dev.plinth.profiles.floor;

import java.nio.file.Path;
import java.util.List;

/**
 * For a program that runs no code of a command's, such as the person's own signer or credential
 * helper. It reads all that the person can.
 *
 * @param places what it may write, such as GnuPG's folder
 */
public record TrustedProgram(List<Path> places) implements GateException {
  public TrustedProgram {
    places = List.copyOf(places);
  }

  @Override
  public boolean opens(Path file, Act act) {
    return true;
  }
}
