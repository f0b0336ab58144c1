package dev.plinth.bridge.posix;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One message to or from a C program, in the format that {@code wire.h} describes. Build one with
 * the {@code put} methods and send it, or receive one, take its fields in order and close it.
 */
public final class Message implements AutoCloseable {
  public static final int MAX_BYTES = 16 << 20;

  private static final int HEAD_BYTES = 8;

  private final int type;
  private ByteBuffer fields;
  private final List<Integer> lent = new ArrayList<>();
  private final Deque<Descriptor> received = new ArrayDeque<>();

  public Message(int type) {
    this(type, allocate(256).position(HEAD_BYTES));
  }

  private Message(int type, ByteBuffer fields) {
    this.type = type;
    this.fields = fields;
  }

  /** Waits for the next message. Null if the peer closed the connection between messages. */
  public static @Nullable Message receive(Descriptor socket) throws IOException {
    List<Descriptor> descriptors = new ArrayList<>();
    try {
      byte[] headBytes = new byte[HEAD_BYTES];
      if (!Packets.receive(socket, headBytes, descriptors)) {
        return null;
      }
      ByteBuffer head = ByteBuffer.wrap(headBytes).order(ByteOrder.nativeOrder());
      int type = head.getInt();
      int size = head.getInt();
      if (size < 0 || size > MAX_BYTES) {
        throw new IOException("a message claims " + size + " bytes; the limit is " + MAX_BYTES);
      }
      byte[] body = new byte[size];
      if (!Packets.receive(socket, body, descriptors)) {
        throw new IOException("a message was cut short");
      }
      Message message = of(type, body);
      message.received.addAll(descriptors);
      descriptors.clear();
      return message;
    } finally {
      descriptors.forEach(Descriptor::close);
    }
  }

  /** A message with the given fields and no descriptors, as if it had been received. */
  public static Message of(int type, byte[] fields) {
    return new Message(type, ByteBuffer.wrap(fields).order(ByteOrder.nativeOrder()));
  }

  /** Sends the whole message. Concurrent senders on one socket take turns. */
  public void send(Descriptor socket) throws IOException {
    int size = fields.position() - HEAD_BYTES;
    if (size > MAX_BYTES) {
      throw new ErrnoException("send", Errno.E2BIG);
    }
    fields.putInt(0, type).putInt(Integer.BYTES, size);
    synchronized (socket) {
      Packets.send(socket, fields.duplicate().flip(), lent);
    }
  }

  public int type() {
    return type;
  }

  public Message putNumber(long number) {
    reserve(Long.BYTES).putLong(number);
    return this;
  }

  public Message putBytes(byte[] bytes) {
    putNumber(bytes.length).reserve(bytes.length + 1).put(bytes).put((byte) 0);
    return this;
  }

  public Message putStrings(List<byte[]> strings) {
    putNumber(strings.size());
    strings.forEach(this::putBytes);
    return this;
  }

  /** The peer gets a copy. The sender keeps its own, which must be open until the send. */
  public Message putDescriptor(int number) {
    lent.add(number);
    return this;
  }

  public long takeNumber() throws IOException {
    requireField(fields.remaining() >= Long.BYTES);
    return fields.getLong();
  }

  public byte[] takeBytes() throws IOException {
    long size = takeNumber();
    requireField(size >= 0 && size < fields.remaining());
    byte[] bytes = new byte[(int) size];
    requireField(fields.get(bytes).get() == 0);
    return bytes;
  }

  public List<byte[]> takeStrings() throws IOException {
    long count = takeNumber();
    requireField(count >= 0 && count <= fields.remaining());
    List<byte[]> strings = new ArrayList<>();
    while (strings.size() < count) {
      strings.add(takeBytes());
    }
    return strings;
  }

  /** The next received descriptor, which the caller now owns. */
  public Descriptor takeDescriptor() throws IOException {
    requireField(!received.isEmpty());
    return received.remove();
  }

  /** How many received descriptors have not been taken. */
  public int descriptorsLeft() {
    return received.size();
  }

  /** Closes the received descriptors that were not taken. */
  @Override
  public void close() {
    received.forEach(Descriptor::close);
  }

  private void requireField(boolean wellFormed) throws IOException {
    if (!wellFormed) {
      throw new IOException("a message of type " + type + " is malformed");
    }
  }

  private ByteBuffer reserve(int bytes) {
    if (fields.remaining() < bytes) {
      fields = allocate(2 * (fields.position() + bytes)).put(fields.flip());
    }
    return fields;
  }

  private static ByteBuffer allocate(int bytes) {
    return ByteBuffer.allocate(bytes).order(ByteOrder.nativeOrder());
  }
}
