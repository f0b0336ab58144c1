package dev.plinth.supervisor.features.network.tcp;

import dev.plinth.profiles.network.Endpoint;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLParameters;

/** TLS over any connection. Unlike other connections, it is for one thread at a time. */
public final class TlsConnection implements Connection {
  /** More than the largest record of TLS. */
  private static final int RECORD_BYTES = 17 * 1024 + 1024;

  private final Connection link;
  private final SSLEngine engine;
  private final byte[] arrived = new byte[2 * BUFFER_BYTES];
  private final ByteBuffer incoming = ByteBuffer.allocate(arrived.length + RECORD_BYTES).flip();
  private final ByteBuffer plain = ByteBuffer.allocate(BUFFER_BYTES + RECORD_BYTES).flip();
  private final ByteBuffer outgoing = ByteBuffer.allocate(3 * RECORD_BYTES);

  private TlsConnection(Connection link, byte[] early, SSLEngine engine) throws IOException {
    this.link = link;
    this.engine = engine;
    incoming.clear().put(early).flip();
    SSLParameters parameters = engine.getSSLParameters();
    parameters.setApplicationProtocols(new String[] {"http/1.1"});
    parameters.setEndpointIdentificationAlgorithm(engine.getUseClientMode() ? "HTTPS" : null);
    engine.setSSLParameters(parameters);
    engine.beginHandshake();
    while (settle() == SSLEngineResult.HandshakeStatus.NEED_UNWRAP) {
      if (!decrypt(true)) {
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
    // Takes every record that has arrived, and waits only if there is none.
    while (plain.remaining() < BUFFER_BYTES && decrypt(!plain.hasRemaining())) {
      settle();
    }
    int count = Math.min(buffer.length, plain.remaining());
    plain.get(buffer, 0, count);
    return count;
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

  /** Takes one record. False at the end, or if none has arrived and it may not wait. */
  private boolean decrypt(boolean wait) throws IOException {
    while (!engine.isInboundDone()) {
      SSLEngineResult result = engine.unwrap(incoming, plain.compact());
      plain.flip();
      switch (result.getStatus()) {
        case OK -> {
          return true;
        }
        case CLOSED -> {
          return false;
        }
        case BUFFER_OVERFLOW -> throw new SSLException("a TLS record is too large");
        case BUFFER_UNDERFLOW -> {
          int count = wait ? link.read(arrived) : 0;
          if (count == 0) {
            return false;
          }
          if (incoming.compact().remaining() < count) {
            throw new SSLException("a TLS record is too large");
          }
          incoming.put(arrived, 0, count).flip();
        }
      }
    }
    return false;
  }

  private SSLEngineResult encrypt(ByteBuffer source) throws IOException {
    if (outgoing.remaining() < RECORD_BYTES) {
      flush();
    }
    return engine.wrap(source, outgoing);
  }

  private void flush() throws IOException {
    if (outgoing.position() > 0) {
      byte[] bytes = Arrays.copyOf(outgoing.array(), outgoing.position());
      outgoing.clear();
      link.write(bytes);
    }
  }
}
