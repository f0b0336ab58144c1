package dev.plinth.supervisor.sandbox.broker.ipc;

import dev.plinth.bridge.posix.Errno;
import dev.plinth.bridge.posix.ErrnoException;
import dev.plinth.profiles.OsText;
import dev.plinth.supervisor.sandbox.broker.TrappedCall;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Copies the arguments of an exec. They mostly lie close together, so whole pages are read. */
final class ExecArguments {
  /** The most that the kernel takes for all arguments and their pointers. */
  private static final int MAX_COMMAND_LINE_BYTES = 6 << 20;

  private static final int MAX_ARGUMENT_BYTES = 128 << 10;
  private static final int PAGE = 4096;

  private static final int MAX_PAGES = 64;

  private final TrappedCall caller;
  private final Map<Long, byte[]> pages = new HashMap<>();

  private ExecArguments(TrappedCall caller) {
    this.caller = caller;
  }

  static List<String> read(TrappedCall caller, long array) throws ErrnoException {
    List<String> argv = new ArrayList<>();
    ExecArguments memory = new ExecArguments(caller);
    int bytes = 0;
    while (array != 0) {
      long pointer = memory.pointerAt(array + (long) argv.size() * Long.BYTES);
      if (pointer == 0) {
        break;
      }
      byte[] argument = memory.stringAt(pointer);
      bytes += argument.length + 1 + Long.BYTES;
      if (bytes > MAX_COMMAND_LINE_BYTES) {
        throw new ErrnoException("exec", Errno.E2BIG);
      }
      argv.add(OsText.decode(argument));
    }
    return argv;
  }

  private long pointerAt(long address) throws ErrnoException {
    int offset = Math.floorMod(address, PAGE);
    return offset + Long.BYTES <= PAGE
        ? ByteBuffer.wrap(pageOf(address)).order(ByteOrder.nativeOrder()).getLong(offset)
        : caller.struct(address, Long.BYTES).getLong();
  }

  private byte[] stringAt(long address) throws ErrnoException {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    while (true) {
      byte[] page = pageOf(address + text.size());
      int start = Math.floorMod(address + text.size(), PAGE);
      int end = start;
      while (end < PAGE && page[end] != 0) {
        end++;
      }
      text.write(page, start, end - start);
      if (text.size() >= MAX_ARGUMENT_BYTES) {
        throw new ErrnoException("exec", Errno.E2BIG);
      }
      if (end < PAGE) {
        return text.toByteArray();
      }
    }
  }

  private byte[] pageOf(long address) throws ErrnoException {
    long start = address & -PAGE;
    byte[] page = pages.get(start);
    if (page == null) {
      if (pages.size() == MAX_PAGES) {
        pages.clear();
      }
      page = caller.memory(start, PAGE);
      pages.put(start, page);
    }
    return page;
  }
}
