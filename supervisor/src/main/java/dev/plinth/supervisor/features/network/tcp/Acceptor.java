package dev.plinth.supervisor.features.network.tcp;

import dev.plinth.supervisor.base.Background;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Gives each connection to a listener a thread of its own, up to a limit. */
public final class Acceptor implements AutoCloseable {
  public static final int MAX_CONNECTIONS = 512;

  /** How long bytes that a finished command sent may still be on their way. */
  public static final Duration GRACE = Duration.ofSeconds(5);

  private static final Duration RETRY_PAUSE = Duration.ofMillis(50);

  private final Transport.Listener listener;
  private final Handler handler;
  private final Runnable onOverload;
  private final Set<Connection> links = ConcurrentHashMap.newKeySet();
  private final Semaphore room = new Semaphore(MAX_CONNECTIONS);
  private final AtomicBoolean started = new AtomicBoolean();
  private volatile boolean closed;

  /** Serves one connection, which is closed afterwards. */
  public interface Handler {
    /**
     * Runs until the connection is done.
     *
     * @param adopt takes each further link, so that it cannot outlast the acceptor
     */
    void serve(Connection client, Adopter adopt) throws IOException;
  }

  /** Ties a link to a connection. It replaces the one before, which is closed. */
  public interface Adopter {
    Connection adopt(Connection link);
  }

  public Acceptor(Transport.Listener listener, Handler handler, Runnable onOverload) {
    this.listener = listener;
    this.handler = handler;
    this.onOverload = onOverload;
  }

  public int port() {
    return listener.port();
  }

  /** Begins to accept. Until then the listener costs no thread. */
  public void start() {
    if (!started.getAndSet(true)) {
      Background.run(this::acceptAll);
    }
  }

  /** Stops listening now, and ends the connections after {@link #GRACE}. */
  @Override
  public void close() {
    closed = true;
    listener.close();
    if (started.get()) {
      var unused = Background.after(GRACE, () -> links.forEach(Connection::close));
    }
  }

  private void acceptAll() {
    while (!closed) {
      try {
        Connection client = listener.accept();
        if (room.tryAcquire()) {
          links.add(client);
          Background.run(() -> serve(client));
        } else {
          onOverload.run();
          client.close();
        }
      } catch (IOException e) {
        // Closed, or out of descriptors for the moment.
        LockSupport.parkNanos(RETRY_PAUSE.toNanos());
      }
    }
  }

  private void serve(Connection client) {
    AtomicReference<@Nullable Connection> adopted = new AtomicReference<>();
    try {
      handler.serve(
          client,
          link -> {
            links.add(link);
            drop(adopted.getAndSet(link));
            if (closed) {
              var unused = Background.after(GRACE, link::close);
            }
            return link;
          });
    } catch (IOException gone) {
      // The client sees its connection end, as it would without a relay.
    } finally {
      drop(client);
      drop(adopted.get());
      room.release();
    }
  }

  private void drop(@Nullable Connection link) {
    if (link != null) {
      link.close();
      links.remove(link);
    }
  }
}
