package dev.plinth.bridge.linux;

import dev.plinth.bridge.posix.Errno;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;

/** A table of verdicts compiled to BPF. Foreign ABIs and unreviewed calls get ENOSYS. */
public final class SeccompFilter {
  private static final int LOAD = 0x20;
  private static final int AND = 0x54;
  private static final int JUMP = 0x05;
  private static final int JUMP_IF_EQUAL = 0x15;
  private static final int JUMP_IF_GREATER = 0x25;
  private static final int RETURN = 0x06;

  private static final int NUMBER_OFFSET = 0;
  private static final int ARCHITECTURE_OFFSET = 4;
  private static final int ARGUMENTS_OFFSET = 16;

  /** Up to this many calls are compared one by one. */
  private static final int LEAF_CALLS = 4;

  private record Instruction(int code, int skipIfTrue, int skipIfFalse, int operand) {}

  private record Rule(int number, SeccompAction verdict) {}

  private final byte[] program;

  /** Calls that the table leaves out are allowed. */
  public SeccompFilter(Map<Syscall, SeccompAction> table, Architecture architecture) {
    List<Rule> rules = new ArrayList<>();
    table.forEach((call, verdict) -> rules.add(new Rule(call.number(architecture), verdict)));
    rules.removeIf(rule -> rule.number() < 0);
    rules.sort(Comparator.comparingInt(Rule::number));

    List<Instruction> unknown = compile(SeccompAction.fail(Errno.ENOSYS));
    // x32 numbers have bit 30 set, so they count as unreviewed.
    List<Instruction> known =
        branch(JUMP_IF_GREATER, Syscall.LAST_REVIEWED, unknown, search(rules));
    List<Instruction> all =
        loading(
            ARCHITECTURE_OFFSET,
            branch(JUMP_IF_EQUAL, architecture.audit(), loading(NUMBER_OFFSET, known), unknown));

    program = new byte[all.size() * Long.BYTES];
    ByteBuffer out = ByteBuffer.wrap(program).order(ByteOrder.nativeOrder());
    for (Instruction instruction : all) {
      out.putShort((short) instruction.code()).put((byte) instruction.skipIfTrue());
      out.put((byte) instruction.skipIfFalse()).putInt(instruction.operand());
    }
  }

  public byte[] program() {
    return program;
  }

  /** A binary search, since the kernel runs the filter once for every number at each install. */
  private static List<Instruction> search(List<Rule> rules) {
    if (rules.size() > LEAF_CALLS) {
      int half = rules.size() / 2;
      return branch(
          JUMP_IF_GREATER,
          rules.get(half - 1).number(),
          search(rules.subList(half, rules.size())),
          search(rules.subList(0, half)));
    }
    List<Instruction> rest = compile(SeccompAction.ALLOW);
    for (Rule rule : rules) {
      rest = branch(JUMP_IF_EQUAL, rule.number(), compile(rule.verdict()), rest);
    }
    return rest;
  }

  private static List<Instruction> compile(SeccompAction verdict) {
    if (!(verdict instanceof SeccompAction.Test test)) {
      return List.of(new Instruction(RETURN, 0, 0, ((SeccompAction.Action) verdict).value()));
    }
    List<Instruction> code = new ArrayList<>();
    if (test.mask() != -1) {
      code.add(new Instruction(AND, 0, 0, test.mask()));
    }
    List<Integer> values = test.values();
    List<Instruction> last =
        branch(
            JUMP_IF_EQUAL,
            values.get(values.size() - 1),
            compile(test.then()),
            compile(test.otherwise()));
    // An earlier match skips to the last comparison's true side.
    int toThen = 1 + last.get(0).skipIfTrue();
    for (int i = 0; i < values.size() - 1; i++) {
      code.add(new Instruction(JUMP_IF_EQUAL, values.size() - 2 - i + toThen, 0, values.get(i)));
    }
    code.addAll(last);
    return loading(ARGUMENTS_OFFSET + test.argument() * Long.BYTES, code);
  }

  /** Both sides end in a return, so neither falls into the other. */
  private static List<Instruction> branch(
      int comparison, int operand, List<Instruction> then, List<Instruction> otherwise) {
    List<Instruction> code = new ArrayList<>();
    if (then.size() <= 0xFF) {
      code.add(new Instruction(comparison, 0, then.size(), operand));
    } else {
      // A conditional jump reaches only 255 instructions.
      code.add(new Instruction(comparison, 1, 0, operand));
      code.add(new Instruction(JUMP, 0, 0, then.size()));
    }
    code.addAll(then);
    code.addAll(otherwise);
    return code;
  }

  private static List<Instruction> loading(int offset, List<Instruction> rest) {
    List<Instruction> code = new ArrayList<>(List.of(new Instruction(LOAD, 0, 0, offset)));
    code.addAll(rest);
    return code;
  }
}
