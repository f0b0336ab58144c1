package dev.plinth.supervisor.cli;

import dev.plinth.supervisor.base.Distribution;
import dev.plinth.supervisor.base.Nest;
import java.nio.file.Path;

/** Tells the libraries of a JVM that runs only Plinth where their files are. */
public final class JvmSetup {
  private JvmSetup() {}

  /** Call it before JNA, jnr, tree-sitter or logback is loaded. */
  public static void apply(Nest nest, Distribution distribution) {
    Path lib = distribution.root().resolve("lib");
    String natives = lib.resolve("native").toString();
    // Left alone, these unpack their libraries into caches that a command can write.
    System.setProperty("jna.boot.library.path", natives);
    System.setProperty("jna.nosys", "true");
    System.setProperty("jna.noclasspath", "true");
    System.setProperty("jna.nounpack", "true");
    System.setProperty("jna.tmpdir", natives);
    System.setProperty("tree-sitter-lib", natives);
    System.setProperty("jffi.boot.library.path", natives);
    System.setProperty("jffi.unsafe.disabled", "true");
    // jnr looks for libc there first, and on macOS it names a folder in home.
    System.setProperty("java.library.path", natives);
    // Without this, JNA runs ldconfig to list folders that the loader searches anyway.
    System.setProperty("jna.platform.library.path", "");
    System.setProperty("picocli.converters.excludes", "java\\.(sql|time)\\..*");
    System.setProperty("logback.configurationFile", lib.resolve("logback.xml").toString());
    System.setProperty("plinth.log", log(nest).toString());
  }

  static Path log(Nest nest) {
    return nest.root().resolve("diagnostics").resolve("supervisor.log");
  }
}
