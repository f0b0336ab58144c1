package dev.plinth.bridge.darwin;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import org.jspecify.annotations.Nullable;

/** Raw calls into libSystem. */
final class LibSystem {
  /** Where JNA keeps the count of fixed arguments in its call flags. */
  private static final int FIXED_ARGUMENTS_SHIFT = 7;

  private static final NativeLibrary LIBRARY = NativeLibrary.getInstance("System");

  private LibSystem() {}

  static int call(String name, @Nullable Object... arguments) {
    return LIBRARY.getFunction(name).invokeInt(arguments);
  }

  /** On Apple silicon, the arguments after the fixed ones go on the stack. */
  static int variadic(String name, int fixed, Object... arguments) {
    return LIBRARY
        .getFunction(name, Function.C_CONVENTION | (fixed << FIXED_ARGUMENTS_SHIFT))
        .invokeInt(arguments);
  }

  static int constant(String name) {
    return LIBRARY.getGlobalVariableAddress(name).getInt(0);
  }
}
