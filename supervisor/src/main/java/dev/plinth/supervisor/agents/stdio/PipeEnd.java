package dev.plinth.supervisor.agents.stdio;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.windows.Handle;
import dev.plinth.bridge.windows.PipeEnds;
import dev.plinth.profiles.HostSystem;
import java.io.IOException;
import java.util.List;

/** One end of an anonymous pipe, on any system. */
interface PipeEnd {
  /** Both ends. */
  record Pair(PipeEnd reader, PipeEnd writer) {}

  static Pair open() throws IOException {
    if (HostSystem.WINDOWS.isCurrent()) {
      Handle.Pipe pipe = Handle.Pipe.create();
      return new Pair(new Windows(pipe.reader()), new Windows(pipe.writer()));
    }
    List<Descriptor> ends = Descriptor.pipe();
    return new Pair(new Posix(ends.get(0)), new Posix(ends.get(1)));
  }

  long number();

  boolean awaitReadable(int millis) throws IOException;

  /** Negative at the end. */
  int read(byte[] into) throws IOException;

  void write(byte[] bytes) throws IOException;

  void close();

  /** A descriptor. */
  record Posix(Descriptor descriptor) implements PipeEnd {
    @Override
    public long number() {
      return descriptor.number();
    }

    @Override
    public boolean awaitReadable(int millis) throws IOException {
      return Descriptor.poll(Descriptor.POLLIN, millis, descriptor.number())[0] != 0;
    }

    @Override
    public int read(byte[] into) throws IOException {
      int count = descriptor.read(into);
      return count == 0 ? -1 : count;
    }

    @Override
    public void write(byte[] bytes) throws IOException {
      descriptor.write(bytes);
    }

    @Override
    public void close() {
      descriptor.close();
    }
  }

  /** A handle. */
  record Windows(Handle handle) implements PipeEnd {
    @Override
    public long number() {
      return handle.value();
    }

    @Override
    public boolean awaitReadable(int millis) {
      return PipeEnds.awaitReadable(handle, millis);
    }

    @Override
    public int read(byte[] into) {
      return PipeEnds.read(handle, into);
    }

    @Override
    public void write(byte[] bytes) throws IOException {
      PipeEnds.write(handle, bytes);
    }

    @Override
    public void close() {
      handle.close();
    }
  }
}
