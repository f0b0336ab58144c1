package dev.plinth.supervisor.agents.hooks;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.profiles.OsText;
import dev.plinth.profiles.PlinthException;
import dev.plinth.supervisor.sandbox.Sandbox;
import dev.plinth.supervisor.sandbox.Stdio;
import dev.plinth.supervisor.session.Streams;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The streams of a followed script, with the pipe on which its shell tells where it ended. */
final class DirectoryReport implements Streams {
  private static final int MAX_BYTES = 4096;

  private final Streams streams;
  private volatile @Nullable String directory;

  DirectoryReport(Streams streams) {
    this.streams = streams;
  }

  /** Null if the shell told none. The command can make it up, so it is no more than a name. */
  @Nullable String directory() {
    return directory;
  }

  @Override
  public Attachment attach(Sandbox sandbox) {
    Attachment own = streams.attach(sandbox);
    List<Descriptor> pipe;
    try {
      pipe = Descriptor.pipe();
    } catch (IOException e) {
      own.close();
      throw new PlinthException("cannot make a pipe, so nothing ran: " + e.getMessage(), e);
    }
    return new Attachment() {
      @Override
      public Stdio stdio() {
        Stdio given = own.stdio();
        return new Stdio(pipe.get(1).number(), given.out(), given.err(), given.terminal());
      }

      @Override
      public void started() {
        own.started();
      }

      @Override
      public void suspended() {
        own.suspended();
      }

      @Override
      public void close() {
        directory = read(pipe.get(0));
        pipe.forEach(Descriptor::close);
        own.close();
      }
    };
  }

  /** Takes what is there. A background job may hold the pipe open, so its end is not awaited. */
  private static @Nullable String read(Descriptor pipe) {
    try {
      if ((Descriptor.poll(Descriptor.POLLIN, 0, pipe.number())[0] & Descriptor.POLLIN) == 0) {
        return null;
      }
      byte[] buffer = new byte[MAX_BYTES];
      int count = pipe.read(buffer);
      String line = OsText.decode(Arrays.copyOf(buffer, count));
      return line.startsWith("/") && line.endsWith("\n") && line.indexOf('\0') < 0
          ? line.substring(0, line.length() - 1)
          : null;
    } catch (IOException e) {
      return null;
    }
  }
}
