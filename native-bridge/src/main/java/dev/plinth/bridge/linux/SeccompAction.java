package dev.plinth.bridge.linux;

import java.util.List;

/** What a seccomp filter does with a call: an action, or a test of an argument's low 32 bits. */
public sealed interface SeccompAction {
  SeccompAction ALLOW = new Action(0x7fff0000);
  SeccompAction NOTIFY = new Action(0x7fc00000);

  /** Fails the call with this errno. Zero makes it succeed and do nothing. */
  static SeccompAction fail(int errno) {
    return new Action(0x00050000 | errno);
  }

  static SeccompAction ifEquals(
      int argument, int value, SeccompAction then, SeccompAction otherwise) {
    return new Test(argument, -1, List.of(value), then, otherwise);
  }

  static SeccompAction ifAnyBit(
      int argument, int bits, SeccompAction then, SeccompAction otherwise) {
    return new Test(argument, bits, List.of(0), /* then= */ otherwise, /* otherwise= */ then);
  }

  static SeccompAction ifOneOf(
      int argument, int mask, List<Integer> values, SeccompAction then, SeccompAction otherwise) {
    return new Test(argument, mask, values, then, otherwise);
  }

  /** A SECCOMP_RET value. */
  record Action(int value) implements SeccompAction {}

  /** Whether the masked argument is one of the values. */
  record Test(
      int argument, int mask, List<Integer> values, SeccompAction then, SeccompAction otherwise)
      implements SeccompAction {}
}
