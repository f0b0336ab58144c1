package dev.plinth.supervisor.features.network.proxy;

import dev.plinth.supervisor.features.network.tcp.Connection;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.ChannelHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.codec.CodecException;
import io.netty.handler.codec.DecoderResultProvider;
import io.netty.handler.codec.http.HttpDecoderConfig;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpStatusClass;
import io.netty.util.ResourceLeakDetector;
import io.netty.util.internal.logging.InternalLoggerFactory;
import io.netty.util.internal.logging.JdkLoggerFactory;
import java.io.EOFException;
import java.io.IOException;
import java.net.ProtocolException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Runs Netty's codecs over a blocking link. Buffers are plain arrays, which need no release. */
final class CodecChannel {
  static final int MAX_HEAD_BYTES = 64 * 1024;

  private static final UnpooledByteBufAllocator HEAP = heapAllocator();

  private final Connection link;
  private final byte[] buffer = new byte[Connection.BUFFER_BYTES];
  private int next;
  private int end;
  private EmbeddedChannel codec = new EmbeddedChannel();

  /** How much a decoder gets at a time, so that it never takes bytes that belong to a tunnel. */
  enum Step {
    BYTE,
    LINE,
    ALL
  }

  CodecChannel(Connection link) {
    this.link = link;
  }

  static HttpDecoderConfig httpLimits() {
    return new HttpDecoderConfig()
        .setMaxInitialLineLength(MAX_HEAD_BYTES)
        .setMaxHeaderSize(MAX_HEAD_BYTES)
        .setMaxChunkSize(Connection.BUFFER_BYTES);
  }

  Connection link() {
    return link;
  }

  /** Changes the protocol from here on. */
  CodecChannel speak(ChannelHandler... codecs) {
    codec = new EmbeddedChannel(codecs);
    codec.config().setAllocator(HEAP);
    return this;
  }

  /** The next byte without taking it, or -1 at the end. */
  int peek() throws IOException {
    return fill() ? Byte.toUnsignedInt(buffer[next]) : -1;
  }

  /**
   * Waits for the next message.
   *
   * @throws EOFException if the peer has nothing more to say
   * @throws ProtocolException if it is malformed or too large
   */
  <T> T receive(Class<T> type, Step step) throws IOException {
    Object message;
    try {
      while ((message = codec.readInbound()) == null) {
        if (fill()) {
          codec.writeInbound(Unpooled.wrappedBuffer(take(length(step))));
        } else if (codec.isOpen()) {
          // Only this completes a body that runs to the end of the connection.
          codec.finish();
        } else {
          throw new EOFException("the connection was closed");
        }
      }
    } catch (CodecException e) {
      throw new ProtocolException(e.getMessage());
    }
    if (message instanceof DecoderResultProvider decoded && decoded.decoderResult().isFailure()) {
      throw new ProtocolException(decoded.decoderResult().cause().getMessage());
    }
    if (!type.isInstance(message)) {
      throw new ProtocolException("an unexpected message");
    }
    return type.cast(message);
  }

  void send(Object message) throws IOException {
    codec.writeOutbound(message);
    List<ByteBuf> parts = new ArrayList<>();
    for (ByteBuf part; (part = codec.readOutbound()) != null; ) {
      parts.add(part);
    }
    ByteBuf all = Unpooled.wrappedBuffer(parts.toArray(ByteBuf[]::new));
    link.write(ByteBufUtil.getBytes(all, all.readerIndex(), all.readableBytes(), false));
  }

  /** Sends if it can. A server may answer early and hang up, and that answer must still be read. */
  boolean offer(Object message) {
    try {
      send(message);
      return true;
    } catch (IOException hungUp) {
      return false;
    }
  }

  /** The head of the next response that is not an interim one. */
  HttpResponse finalHead() throws IOException {
    while (true) {
      if (receive(Object.class, Step.LINE) instanceof HttpResponse head
          && head.status().codeClass() != HttpStatusClass.INFORMATIONAL) {
        return head;
      }
    }
  }

  /** Waits for up to that many bytes, past the decoder. The next read may overwrite them. */
  byte[] borrow(long most) throws IOException {
    if (!fill()) {
      throw new EOFException("the connection was closed");
    }
    int count = (int) Math.min(most, end - next);
    if (count < buffer.length) {
      return take(count);
    }
    next = end;
    return buffer;
  }

  /** What has been read and not decoded. */
  byte[] unread() {
    return take(end - next);
  }

  /** Joins two wires, starting with what each has read and not decoded. */
  void tunnelTo(CodecChannel other) throws IOException {
    other.link.write(unread());
    link.write(other.unread());
    Connection.relay(link, other.link);
  }

  private boolean fill() throws IOException {
    if (next == end) {
      end = link.read(buffer);
      next = 0;
    }
    return next < end;
  }

  private int length(Step step) {
    int last = step == Step.ALL ? end - 1 : next;
    while (step == Step.LINE && last < end - 1 && buffer[last] != '\n') {
      last++;
    }
    return last + 1 - next;
  }

  private byte[] take(int count) {
    next += count;
    return Arrays.copyOfRange(buffer, next - count, next);
  }

  private static UnpooledByteBufAllocator heapAllocator() {
    // Netty would otherwise start logback, which takes longer than the rest of a first connection.
    InternalLoggerFactory.setDefaultFactory(JdkLoggerFactory.INSTANCE);
    ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.DISABLED);
    return new UnpooledByteBufAllocator(false);
  }
}
