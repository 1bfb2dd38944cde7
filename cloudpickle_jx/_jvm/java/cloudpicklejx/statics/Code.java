package cloudpicklejx.statics;

import static cloudpicklejx.classfile.Opcodes.GETSTATIC;
import static cloudpicklejx.classfile.Opcodes.GOTO;
import static cloudpicklejx.classfile.Opcodes.IFNONNULL;
import static cloudpicklejx.classfile.Opcodes.IFNULL;
import static cloudpicklejx.classfile.Opcodes.INVOKEINTERFACE;
import static cloudpicklejx.classfile.Opcodes.INVOKEVIRTUAL;
import static cloudpicklejx.classfile.Opcodes.PUTSTATIC;

import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.CodeText;
import cloudpicklejx.io.IntList;
import java.nio.ByteBuffer;
import java.util.Arrays;

/** One method's instructions by their number, and the patterns that compilers make of a few Java statements. */
final class Code {
  // Ranges of opcodes, from chapter 6 of the JVM specification.
  /** Those that push a number written in the source, other than 0 and -1. */
  private static final int[] STEPS = {4, 8, 10, 10, 16, 20};
  private static final int[] LOADS = {21, 45};
  private static final int[] DUPLICATES = {89, 94};
  private static final int[] INTEGER_ADDITIONS = {96, 97};
  private static final int[] CONVERSIONS = {133, 147};
  /** Stores, pops, jumps, returns and throws. */
  private static final int[] STATEMENT_ENDS = {54, 88, 167, 177, 179, 179, 181, 181, 191, 191};
  /** aload, astore and dup, with which double-checked locking keeps a field in a variable. */
  private static final int[] REFERENCE_MOVES = {25, 25, 42, 45, 58, 58, 75, 78, 89, 89};

  private static final int[] EXITS = {176, 177, 191, 191};

  private final ClassFile file;
  private final String signature;
  private final ByteBuffer bytes;
  private final int[] starts;

  Code(ClassFile file, String signature) {
    this.file = file;
    this.signature = signature;
    bytes = ByteBuffer.wrap(file.instructions(signature));
    IntList found = new IntList();
    for (int at = 0; at < bytes.limit(); at += CodeText.length(bytes, at)) {
      found.add(at);
    }
    starts = found.toArray();
  }

  int size() {
    return starts.length;
  }

  /** -1 outside the method. */
  int opcode(int i) {
    return i < 0 || i >= starts.length ? -1 : bytes.get(starts[i]) & 0xFF;
  }

  /** The position in the constant pool of the class, field or method that an instruction names. */
  int constant(int i) {
    return bytes.getChar(starts[i] + 1);
  }

  boolean isCall(int i) {
    return opcode(i) >= INVOKEVIRTUAL && opcode(i) <= INVOKEINTERFACE;
  }

  /** Whether the instruction is the static field's part in {@code next++} or {@code NEXT.incrementAndGet()}. */
  boolean countsUp(int i) {
    if (opcode(i) == GETSTATIC) {
      boolean hasStep = is(i + 1, STEPS);
      int call = hasStep ? i + 2 : i + 1;
      String method = opcode(call) == INVOKEVIRTUAL ? file.nameOf(constant(call)) : "";
      return hasStep
          ? method.equals("addAndGet") || method.equals("getAndAdd")
          : method.equals("incrementAndGet") || method.equals("getAndIncrement");
    }
    int sum = i - 1;
    while (is(sum, DUPLICATES) || is(sum, CONVERSIONS)) {
      sum--;
    }
    return opcode(i) == PUTSTATIC && is(sum, INTEGER_ADDITIONS) && is(sum - 1, STEPS);
  }

  /** Whether the statement of a static method that ends in this instruction uses an argument. */
  boolean usesArgument(int i) {
    String parameters = signature.substring(signature.indexOf('(') + 1, signature.indexOf(')'));
    int slots = parameters.replaceAll("\\[*L[^;]*;|\\[+.", "I").replaceAll("[JD]", "II").length();
    for (int at = i - 1; at >= 0 && (!is(at, STATEMENT_ENDS) || opcode(at) == GOTO); at--) {
      // The first five name their slot in the next byte. The others come in fours, for slots 0 to 3.
      if (is(at, LOADS) && (opcode(at) < 26 ? bytes.get(starts[at] + 1) & 0xFF : (opcode(at) - 26) % 4) < slots) {
        return true;
      }
    }
    return false;
  }

  /** The first instruction that runs only if the field which this one reads is null, and the one after the last. */
  int[] rangeWhileNull(int i) {
    int test = i + 1;
    while (test <= i + 3 && is(test, REFERENCE_MOVES)) {
      test++;
    }
    int target = opcode(test) == IFNULL || opcode(test) == IFNONNULL ? jumpTarget(test) : 0;
    if (target <= test || opcode(test) == IFNONNULL) {
      return new int[] {test, target};
    }
    // The other branch must leave before it reaches this one.
    int end = opcode(target - 1) == GOTO ? jumpTarget(target - 1) : is(target - 1, EXITS) ? size() : target;
    return new int[] {target, end};
  }

  private int jumpTarget(int i) {
    return Arrays.binarySearch(starts, starts[i] + bytes.getShort(starts[i] + 1));
  }

  private boolean is(int i, int[] ranges) {
    for (int first = 0; first < ranges.length; first += 2) {
      if (opcode(i) >= ranges[first] && opcode(i) <= ranges[first + 1]) {
        return true;
      }
    }
    return false;
  }
}
