package dev.plinth.supervisor.sandbox.keeper;

import dev.plinth.bridge.linux.SyscallBatch;
import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.bridge.posix.Message;
import dev.plinth.bridge.posix.Processes;
import dev.plinth.bridge.posix.UnixSockets;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.base.Background;
import dev.plinth.supervisor.sandbox.Command;
import dev.plinth.supervisor.sandbox.Running;
import dev.plinth.supervisor.sandbox.Stdio;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** One running keeper. Closing it, or the supervisor's death, ends every process below it. */
public final class Keeper implements AutoCloseable {
  private final Descriptor channel;
  private final int pid;
  private final Set<KeptCommand> commands = ConcurrentHashMap.newKeySet();
  private volatile boolean alive = true;

  private Keeper(Descriptor channel, int pid) {
    this.channel = channel;
    this.pid = pid;
  }

  public static Keeper spawn(Path program) throws IOException {
    List<Descriptor> ends = UnixSockets.pair();
    try (Descriptor near = ends.get(0);
        Descriptor far = ends.get(1)) {
      int pid = Processes.spawn(OsText.encode(OsText.of(program)), far);
      Keeper keeper = new Keeper(new Descriptor(near.release()), pid);
      Background.run(keeper::awaitExit);
      return keeper;
    } catch (ErrnoException e) {
      throw new ErrnoException("start " + program, e.errno());
    }
  }

  /** The host's id of the supervisor's child. */
  public int pid() {
    return pid;
  }

  public boolean isAlive() {
    return alive;
  }

  /** Moves the keeper into new Linux namespaces, a user namespace among them. */
  public synchronized void isolate(long namespaces, String userMap, String groupMap)
      throws IOException {
    Message request = new Message(KeeperProtocol.REQUEST_ISOLATE).putNumber(namespaces);
    request.putBytes(OsText.encode(userMap)).putBytes(OsText.encode(groupMap)).send(channel);
    KeeperProtocol.awaitDone(channel, new SyscallBatch(), "make a user namespace").close();
  }

  /** Has the keeper apply a script. The reply holds the descriptors that the script kept. */
  public synchronized Message run(SyscallBatch script) throws IOException {
    Message request = new Message(KeeperProtocol.REQUEST_SCRIPT);
    script.writeTo(request, 0);
    request.send(channel);
    return KeeperProtocol.awaitDone(channel, script, "");
  }

  /** Turns a command that is about to be executed into the backend's view of its tree. */
  public interface Adoption {
    /**
     * Takes over before the command's exec.
     *
     * @param minder the id of the tree's top process, as the command sees it
     * @param kept holds the descriptors that the script kept
     */
    Tree adopt(int minder, Message kept) throws IOException;
  }

  /** What only a backend knows about a command's processes. */
  public interface Tree {
    List<Long> processIds();

    /** For a minder that no longer answers. The keeper then ends what it leaves behind. */
    void killMinder();

    /** Completes when no process is left, and exceptionally if the tree must be ended. */
    CompletableFuture<Void> emptied();

    /** A last look before an end is reported: that of the command, and then that of its tree. */
    void inspect();

    /** Called once, when the tree is gone. */
    void release();
  }

  /** Has a command's process forked, which then waits to be told what to run. */
  public WaitingProcess fork(Stdio stdio) throws IOException {
    return new WaitingProcess(this, stdio.terminal());
  }

  /** Starts a command, which applies the script to itself before exec. */
  public Running start(Command command, long fileSizeLimit, SyscallBatch script, Adoption adoption)
      throws IOException {
    try (WaitingProcess fork = fork(command.stdio())) {
      fork.send(command, fileSizeLimit, script);
      return fork.await(script, adoption);
    }
  }

  synchronized void send(Message request) throws IOException {
    request.send(channel);
  }

  void follow(KeptCommand running) {
    commands.add(running);
    Background.run(
        () -> {
          running.follow();
          commands.remove(running);
        });
    if (!alive) {
      running.killTree();
    }
  }

  /** Waits for the commands but not for the keeper, whose namespaces are slow to dissolve. */
  @Override
  public void close() {
    alive = false;
    commands.forEach(KeptCommand::killTree);
    synchronized (this) {
      channel.close();
    }
  }

  private void awaitExit() {
    try {
      Processes.reap(pid);
    } catch (ErrnoException reapedByTheEmbedder) {
      // It has ended either way.
    }
    alive = false;
    commands.forEach(KeptCommand::killTree);
  }
}
