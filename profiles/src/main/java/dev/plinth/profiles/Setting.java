package dev.plinth.profiles;

/**
 * One value, or one entry of a list, and where it was set.
 *
 * @param value the parsed value, of the class that the key's type implies
 * @param text the value as TOML
 * @param source a file and line, or the name of a built-in profile
 */
public record Setting(Key key, Object value, String text, Layer layer, String source) {
  /** Who made a setting, or chose the built-in profile that has it. */
  public enum Layer {
    BUILT_IN,
    USER,
    PROJECT,
    FLAG,
    POLICY
  }

  /** Whether both say the same, wherever they were set. */
  public boolean sameAs(Setting other) {
    return key == other.key && value.equals(other.value);
  }

  /** Whether a built-in profile made it, for anyone but the administrator. */
  public boolean isBuiltIn() {
    return layer != Layer.POLICY && source.startsWith("built-in ");
  }
}
