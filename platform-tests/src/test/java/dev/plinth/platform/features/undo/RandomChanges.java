package dev.plinth.platform.features.undo;

/** A seeded tree, and a seeded script that changes it in every way that undo takes back. */
final class RandomChanges {
  private static final String PROGRAM =
      """
      import os, random, shutil, sys
      rng = random.Random(int(sys.argv[1]))
      names = [b"a", b"b", b"c", b"caf\\xe9", b"new\\nline", "\\u00e9".encode()]

      def existing():
          found = []
          for top, folders, files in os.walk(b"tree"):
              found += [os.path.join(top, name) for name in folders + files]
          return rng.choice(sorted(found) or [b"tree/a"])

      def anywhere():
          folders = sorted(top for top, _, _ in os.walk(b"tree"))
          return os.path.join(rng.choice(folders), rng.choice(names))

      def write(path, how):
          if not os.path.islink(path):
              with open(path, how) as file:
                  file.write(rng.randbytes(rng.choice([0, 5, 70000])))

      def chmod(path):
          if not os.path.islink(path):
              os.chmod(path, rng.choice([0o700, 0o755, 0o750] if os.path.isdir(path) else [0o600, 0o644, 0o755]))

      def replace(path):
          write(b"tree/draft", "wb")
          os.rename(b"tree/draft", path)

      growing = [
          lambda: write(anywhere(), "wb"),
          lambda: os.mkdir(anywhere()),
          lambda: os.mkdir(anywhere()),
          lambda: os.symlink(rng.choice([b"nowhere", b"no//where/"]), anywhere()),
          lambda: chmod(existing()),
      ]
      changing = [
          lambda: write(existing(), "ab"),
          lambda: replace(existing()),
          lambda: os.unlink(existing()),
          lambda: shutil.rmtree(existing()),
          lambda: os.rename(existing(), anywhere()),
          lambda: os.rename(existing(), anywhere()),
          lambda: os.rename(existing(), existing()),
      ]
      os.makedirs("tree", exist_ok=True)
      for _ in range(int(sys.argv[2])):
          try:
              rng.choice(growing + (changing if sys.argv[3] == "change" else []))()
          except OSError:
              pass
      """;

  private RandomChanges() {}

  /** A script that fills the folder {@code tree}. */
  static String grow(int seed) {
    return script(seed, 40, "grow");
  }

  static String change(int seed) {
    return script(seed, 50, "change");
  }

  private static String script(int seed, int steps, String kind) {
    return "python3 - " + seed + " " + steps + " " + kind + " <<'P'\n" + PROGRAM + "P\n";
  }
}
