package dev.plinth.supervisor.features.network.tcp;

import dev.plinth.profiles.network.Endpoint;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;

/** TLS over any connection. Unlike other connections, it is for one thread at a time. */
public final class TlsConnection implements Connection {
  /** More than the largest record of TLS. */
  private static final int RECORD_BYTES = 17 * 1024 + 1024;

  private static final int BULK_BYTES = 1 << 20;
  private static final int BULK_BUFFER_BYTES = 8 * RECORD_BYTES;

  private final Connection link;
  private final SSLEngine engine;
  private final ByteBuffer plain = ByteBuffer.allocate(RECORD_BYTES).flip();

  // Direct buffers spare two copies each. They are freed late, so only a bulk transfer's are large.
  private ByteBuffer incoming;
  private ByteBuffer outgoing = ByteBuffer.allocateDirect(RECORD_BYTES);
  private long received;
  private long sent;

  private TlsConnection(Connection link, byte[] early, SSLEngine engine) throws IOException {
    this.link = link;
    this.engine = engine;
    incoming = ByteBuffer.allocateDirect(Math.max(RECORD_BYTES, early.length)).put(early).flip();
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"http/1.1"});
    parameters.setEndpointIdentificationAlgorithm(engine.getUseClientMode() ? "HTTPS" : null);
    engine.setSSLParameters(parameters);
    engine.beginHandshake();
    while (settle() == SSLEngineResult.HandshakeStatus.NEED_UNWRAP) {
      if (!decryptAhead(true)) {
        throw new EOFException("the connection was closed during the TLS handshake");
      }
    }
  }

  /** Verifies that the other end is that host. */
  public static Connection client(Connection link, SSLContext trust, Endpoint peer)
      throws IOException {
    SSLEngine engine = trust.createSSLEngine(peer.host(), peer.port());
    engine.setUseClientMode(true);
    return new TlsConnection(link, new byte[0], engine);
  }

  /** Answers a client whose first bytes have already been read. */
  public static Connection server(Connection link, byte[] early, SSLContext identity)
      throws IOException {
    SSLEngine engine = identity.createSSLEngine();
    engine.setUseClientMode(false);
    return new TlsConnection(link, early, engine);
  }

  @Override
  public int read(byte[] buffer) throws IOException {
    ByteBuffer target = ByteBuffer.wrap(buffer);
    // Takes every record that has arrived and fits, and waits only if there is none.
    while (!plain.hasRemaining()) {
      boolean first = target.position() == 0;
      boolean fits = target.remaining() >= RECORD_BYTES;
      if (!(fits ? decrypt(target, first) : decryptAhead(first))) {
        return target.position();
      }
      settle();
    }
    int count = Math.min(target.remaining(), plain.remaining());
    plain.get(buffer, target.position(), count);
    return target.position() + count;
  }

  @Override
  public void write(byte[] bytes) throws IOException {
    ByteBuffer source = ByteBuffer.wrap(bytes);
    while (source.hasRemaining()) {
      SSLEngineResult result = encrypt(source);
      if (result.bytesProduced() == 0) {
        throw new SSLException("the TLS connection takes no more data");
      }
    }
    flush();
  }

  @Override
  public void endOutput() {
    engine.closeOutbound();
    try {
      encrypt(ByteBuffer.allocate(0));
      flush();
    } catch (IOException gone) {
      // The peer went first.
    }
    link.endOutput();
  }

  @Override
  public void close() {
    link.close();
  }

  /** Does what the handshake needs of this side. */
  private SSLEngineResult.HandshakeStatus settle() throws IOException {
    while (true) {
      SSLEngineResult.HandshakeStatus status = engine.getHandshakeStatus();
      if (status == SSLEngineResult.HandshakeStatus.NEED_TASK) {
        engine.getDelegatedTask().run();
      } else if (status != SSLEngineResult.HandshakeStatus.NEED_WRAP
          || encrypt(ByteBuffer.allocate(0)).getStatus() == SSLEngineResult.Status.CLOSED) {
        flush();
        return status;
      }
    }
  }

  /** Keeps a record for a later read. */
  private boolean decryptAhead(boolean wait) throws IOException {
    try {
      return decrypt(plain.compact(), wait);
    } finally {
      plain.flip();
    }
  }

  /** Takes one record. False at the end, or if none has arrived and it may not wait. */
  private boolean decrypt(ByteBuffer target, boolean wait) throws IOException {
    while (!engine.isInboundDone()) {
      switch (engine.unwrap(incoming, target).getStatus()) {
        case OK -> {
          return true;
        }
        case CLOSED -> {
          return false;
        }
        case BUFFER_OVERFLOW -> throw new SSLException("a TLS record is too large");
        case BUFFER_UNDERFLOW -> {
          if (!wait || !receive()) {
            return false;
          }
        }
      }
    }
    return false;
  }

  private boolean receive() throws IOException {
    if (incoming.remaining() >= RECORD_BYTES) {
      throw new SSLException("a TLS record is too large");
    }
    if (received > BULK_BYTES && incoming.capacity() < BULK_BUFFER_BYTES) {
      incoming = ByteBuffer.allocateDirect(BULK_BUFFER_BYTES).put(incoming).flip();
    }
    int count = link.read(incoming.compact());
    incoming.flip();
    received += count;
    return count > 0;
  }

  private SSLEngineResult encrypt(ByteBuffer source) throws IOException {
    if (outgoing.remaining() < RECORD_BYTES) {
      flush();
    }
    SSLEngineResult result = engine.wrap(source, outgoing);
    // The JDK's engine asks for more room once the peer has sent an oversized record.
    if (result.getStatus() == SSLEngineResult.Status.BUFFER_OVERFLOW) {
      throw new SSLException("a TLS record is too large");
    }
    return result;
  }

  private void flush() throws IOException {
    if (outgoing.position() > 0) {
      sent += outgoing.position();
      ByteBuffer bytes = outgoing.duplicate().flip();
      boolean grows = sent > BULK_BYTES && outgoing.capacity() < BULK_BUFFER_BYTES;
      outgoing = grows ? ByteBuffer.allocateDirect(BULK_BUFFER_BYTES) : outgoing.clear();
      link.write(bytes);
    }
  }
}
