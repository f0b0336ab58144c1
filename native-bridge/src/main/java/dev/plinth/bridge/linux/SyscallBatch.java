package dev.plinth.bridge.linux;

import dev.plinth.bridge.posix.Descriptor;
import dev.plinth.bridge.posix.Message;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * System calls for the keeper to make where a JVM cannot: in a session's namespaces, or between
 * fork and exec. Arguments are as for {@link Kernel}, and may also be an earlier step's result or a
 * filter. A descriptor must stay open until the script is sent.
 */
public final class SyscallBatch {
  private enum StepKind {
    REQUIRED(0),
    OPTIONAL(1),
    KEPT(2),
    POSITIVE(3);

    final int code;

    StepKind(int code) {
      this.code = code;
    }
  }

  private static final int NUMBER = 0;
  private static final int BYTES = 1;
  private static final int LENT = 2;
  private static final int RESULT = 3;
  private static final int BPF = 4;

  private record Step(StepKind kind, String purpose, Syscall call, List<Object> arguments) {}

  /** What a step returned. */
  public record Result(int step) {}

  private final List<Step> steps = new ArrayList<>();

  /** Adds a step whose failure ends the script. The purpose completes "cannot ...". */
  public Result add(String purpose, Syscall call, Object... arguments) {
    return append(StepKind.REQUIRED, purpose, call, arguments);
  }

  /** Adds a step that no guarantee depends on. */
  public Result tryTo(Syscall call, Object... arguments) {
    return append(StepKind.OPTIONAL, "", call, arguments);
  }

  /** Adds a step whose result is a descriptor that comes back with the reply. */
  public void keep(String purpose, Syscall call, Object... arguments) {
    append(StepKind.KEPT, purpose, call, arguments);
  }

  /** Adds a step that waits for one byte, and ends the script if the pipe is closed without. */
  public void awaitByte(Descriptor pipe) {
    append(
        StepKind.POSITIVE,
        "hear from the supervisor",
        Syscall.READ,
        new Object[] {pipe, new byte[1], 1});
  }

  public Syscall callOf(int step) {
    return steps.get(step).call();
  }

  public String purposeOf(int step) {
    return steps.get(step).purpose();
  }

  /** Appends the steps to a message that already carries {@code lent} descriptors. */
  public void writeTo(Message message, int lent) {
    int next = lent;
    message.putNumber(steps.size());
    for (Step step : steps) {
      message.putNumber(step.kind().code).putNumber(step.call().number());
      message.putNumber(step.arguments().size());
      for (Object argument : step.arguments()) {
        if (argument instanceof Number number) {
          message.putNumber(NUMBER).putNumber(number.longValue());
        } else if (argument instanceof Descriptor descriptor) {
          message.putNumber(LENT).putNumber(next++).putDescriptor(descriptor.number());
        } else if (argument instanceof Result result) {
          message.putNumber(RESULT).putNumber(result.step());
        } else if (argument instanceof SeccompFilter filter) {
          message.putNumber(BPF).putBytes(filter.program());
        } else if (argument instanceof ByteBuffer struct) {
          byte[] bytes = new byte[struct.capacity()];
          struct.get(0, bytes);
          message.putNumber(BYTES).putBytes(bytes);
        } else {
          message.putNumber(BYTES).putBytes((byte[]) argument);
        }
      }
    }
  }

  private Result append(StepKind kind, String purpose, Syscall call, Object[] arguments) {
    steps.add(new Step(kind, purpose, call, List.of(arguments)));
    return new Result(steps.size() - 1);
  }
}
