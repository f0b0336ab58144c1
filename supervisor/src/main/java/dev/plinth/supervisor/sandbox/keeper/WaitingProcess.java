package dev.plinth.supervisor.sandbox.keeper;

import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Message;
import dev.plinth.bridge.posix.UnixSockets;
import dev.plinth.profiles.HostSystem;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Stdio;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;

/** A process under its minder that waits for its command. It ends if this is closed first. */
public final class WaitingProcess implements AutoCloseable {
  private static final Duration MAX_IN_FLIGHT = Duration.ofSeconds(10);

  private final List<Descriptor> inFlight = new ArrayList<>();
  private final Keeper keeper;
  private final Descriptor reports;
  private final Descriptor details;

  WaitingProcess(Keeper keeper, long terminal) throws IOException {
    this.keeper = keeper;
    List<Descriptor> ends = new ArrayList<>(UnixSockets.pair());
    try {
      ends.addAll(UnixSockets.pair());
      Message request = new Message(KeeperProtocol.REQUEST_START);
      request.putDescriptor(ends.get(1).number()).putDescriptor(ends.get(3).number());
      lend(request, terminal, 2);
      keeper.send(request);
      reports = new Descriptor(ends.get(0).release());
      details = new Descriptor(ends.get(2).release());
      if (HostSystem.MACOS.isCurrent()) {
        // xnu collects a socket that only a queued message refers to. These copies would hide the
        // end of a keeper that dies, so they go after a while in any case.
        inFlight.add(new Descriptor(ends.get(1).release()));
        inFlight.add(new Descriptor(ends.get(3).release()));
        Future<?> ignored = Background.after(MAX_IN_FLIGHT, this::closeInFlight);
      }
    } finally {
      ends.forEach(Descriptor::close);
    }
  }

  /** The process applies the script to itself, and then executes the command. */
  public void send(Command command, long fileSizeLimit, SyscallBatch script) throws IOException {
    try (details) {
      describe(command, fileSizeLimit, script).send(details);
    } catch (ErrnoException e) {
      // If nobody listens, the reports say why.
      if (e.errno() != Errno.EPIPE) {
        throw e;
      }
    }
  }

  /** Waits until the script that was sent has been applied. */
  public Running await(SyscallBatch script, Keeper.Adoption adoption) throws IOException {
    try (Message ready = KeeperProtocol.awaitDone(reports, script, "start a process")) {
      closeInFlight();
      Keeper.Tree tree = adoption.adopt((int) ready.takeNumber(), ready);
      KeptCommand running = new KeptCommand(new Descriptor(reports.release()), tree);
      keeper.follow(running);
      return running;
    }
  }

  @Override
  public void close() {
    details.close();
    reports.close();
    closeInFlight();
  }

  private void closeInFlight() {
    inFlight.forEach(Descriptor::close);
  }

  private static Message describe(Command command, long fileSizeLimit, SyscallBatch script) {
    Message request = new Message(KeeperProtocol.REQUEST_START);
    request.putStrings(command.argv().stream().map(OsText::encode).toList());
    List<byte[]> environment = new ArrayList<>();
    command
        .environment()
        .forEach((name, value) -> environment.add(OsText.encode(name + "=" + value)));
    request.putStrings(environment).putBytes(OsText.encode(OsText.of(command.directory())));
    Stdio stdio = command.stdio();
    int lent = 0;
    for (long stream : new long[] {stdio.in(), stdio.out(), stdio.err()}) {
      lent = lend(request, stream, lent);
    }
    script.writeTo(request.putNumber(command.umask()).putNumber(fileSizeLimit), lent);
    return request;
  }

  /** Returns the new count of lent descriptors. A negative one stands for none. */
  private static int lend(Message request, long descriptor, int lent) {
    if (descriptor < 0) {
      request.putNumber(-1);
      return lent;
    }
    request.putNumber(lent).putDescriptor((int) descriptor);
    return lent + 1;
  }
}
