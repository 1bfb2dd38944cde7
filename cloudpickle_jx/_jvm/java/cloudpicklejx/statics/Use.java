package cloudpicklejx.statics;

import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.CodeText;
import cloudpicklejx.classfile.Opcodes;
import cloudpicklejx.io.IntList;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** One instruction that makes an object, calls a method, sets a field or reads a static one. */
final class Use {
  enum Kind { MAKES, CALLS, CALLS_STATIC, READS, SETS, CLEARS }

  /** The class and the method that it is in. A method reference, which may be called at any time, is in "". */
  final String inClass;
  final String inMethod;
  final int methodModifiers;

  Kind kind;
  /** The class by which the code names the member, and a field's name or a method's signature; "" for MAKES. */
  String owner;
  String member = "";
  /** Whether it is the field's part in {@code next++} or {@code NEXT.incrementAndGet()}. */
  boolean countsUp;
  /** Whether it sets a static field to something made from an argument of a static method. */
  boolean storesArgument;
  /** If it lies in {@code if (field == null) {...}} of a static method, and that block makes an object: the field. */
  String whileNull;

  private Use(ClassFile file, String inMethod) {
    inClass = file.name.replace('/', '.');
    this.inMethod = inMethod;
    methodModifiers = inMethod.isEmpty() ? 0 : file.modifiers(inMethod);
  }

  /** None for a null file. */
  static List<Use> allIn(ClassFile file) {
    List<Use> uses = new ArrayList<>();
    for (String signature : file == null ? List.<String>of() : file.methodSignatures()) {
      if (file.hasCode(signature)) {
        new Method(file, signature).addUses(uses);
      }
    }
    for (int constant = 1; file != null && constant < file.constantCount(); constant++) {
      if (file.tag(constant) == ClassFile.METHOD_HANDLE) {
        int member = file.second(constant);
        uses.add(new Use(file, "").of(file.nameOf(member).equals("<init>") ? Kind.MAKES : Kind.CALLS, file, member));
      }
    }
    return uses;
  }

  String target() {
    return owner + "." + member;
  }

  private Use of(Kind newKind, ClassFile file, int constant) {
    kind = newKind;
    owner = (file.tag(constant) == ClassFile.CLASS ? file.text(constant) : file.ownerOf(constant)).replace('/', '.');
    if (kind != Kind.MAKES) {
      member = file.nameOf(constant) + (file.tag(constant) == ClassFile.FIELD_REF ? "" : file.descriptorOf(constant));
    }
    return this;
  }

  /** One method's instructions by their number, and the patterns that compilers make of a few Java statements. */
  private static final class Method {
    // Each is a list of ranges of opcodes, from chapter 6 of the JVM specification.
    private static final int[] LITERAL_STEPS = {4, 8, 10, 10, 16, 20};
    private static final int[] LOADS = {21, 45};
    private static final int[] DUPLICATES_AND_CONVERSIONS = {89, 94, 133, 147};
    private static final int[] INTEGER_ADDITIONS = {96, 97};
    /** Stores, pops, switches, returns and throws. */
    private static final int[] STATEMENT_ENDS = {54, 88, 168, 177, 179, 179, 181, 181, 191, 191};
    /** aload, astore and dup, with which double-checked locking keeps a field in a variable. */
    private static final int[] REFERENCE_MOVES = {25, 25, 42, 45, 58, 58, 75, 78, 89, 89};
    private static final int[] EXITS = {176, 177, 191, 191};

    private final ClassFile file;
    private final String signature;
    private final ByteBuffer bytes;
    private final int[] starts;

    Method(ClassFile file, String signature) {
      this.file = file;
      this.signature = signature;
      bytes = ByteBuffer.wrap(file.instructions(signature));
      IntList found = new IntList();
      for (int at = 0; at < bytes.limit(); at += CodeText.length(bytes, at)) {
        found.add(at);
      }
      starts = found.toArray();
    }

    void addUses(List<Use> uses) {
      boolean isStatic = Modifier.isStatic(file.modifiers(signature));
      String[] whileNull = new String[starts.length];
      for (int i = 0; i < starts.length; i++) {
        Kind kind = kindAt(i);
        if (kind == null) {
          continue;
        }
        Use use = new Use(file, signature).of(kind, file, constant(i));
        use.countsUp = kind == Kind.READS ? isIncrementCall(i + 1) : opcode(i) == Opcodes.PUTSTATIC && isSum(i - 1);
        use.storesArgument = isStatic && opcode(i) == Opcodes.PUTSTATIC && statementUsesArgument(i);
        use.whileNull = whileNull[i];
        if (isStatic && kind == Kind.READS) {
          markWhileNull(i, use.target(), whileNull);
        }
        uses.add(use);
      }
    }

    private Kind kindAt(int i) {
      switch (opcode(i)) {
        case Opcodes.NEW: return Kind.MAKES;
        case Opcodes.GETSTATIC: return Kind.READS;
        case Opcodes.PUTFIELD: return Kind.SETS;
        case Opcodes.PUTSTATIC: return opcode(i - 1) == Opcodes.ACONST_NULL ? Kind.CLEARS : Kind.SETS;
        case Opcodes.INVOKESTATIC: return Kind.CALLS_STATIC;
        default: return opcode(i) >= Opcodes.INVOKEVIRTUAL && opcode(i) <= Opcodes.INVOKEINTERFACE ? Kind.CALLS : null;
      }
    }

    private boolean isIncrementCall(int i) {
      int call = is(i, LITERAL_STEPS) ? i + 1 : i;
      List<String> names = call > i ? List.of("addAndGet", "getAndAdd") : List.of("incrementAndGet", "getAndIncrement");
      return opcode(call) == Opcodes.INVOKEVIRTUAL && names.contains(file.nameOf(constant(call)));
    }

    private boolean isSum(int i) {
      boolean isBoxing = opcode(i) == Opcodes.INVOKESTATIC && file.nameOf(constant(i)).equals("valueOf");
      return isBoxing || is(i, DUPLICATES_AND_CONVERSIONS) ? isSum(i - 1) : is(i, INTEGER_ADDITIONS) && is(i - 1, LITERAL_STEPS);
    }

    private boolean statementUsesArgument(int end) {
      String parameters = signature.substring(signature.indexOf('(') + 1, signature.indexOf(')'));
      int slots = parameters.isEmpty() ? 0
          : parameters.replaceAll("\\[*L[^;]*;|\\[+.", "I").replaceAll("[JD]", "II").length();
      for (int i = end - 1; i >= 0 && !is(i, STATEMENT_ENDS); i--) {
        // The first five name their slot in the next byte. The others come in fours, for slots 0 to 3.
        if (is(i, LOADS) && (opcode(i) < 26 ? bytes.get(starts[i] + 1) & 0xFF : (opcode(i) - 26) % 4) < slots) {
          return true;
        }
      }
      return false;
    }

    /** Marks the instructions that run only if the field which this one reads is null, if they make an object. */
    private void markWhileNull(int read, String field, String[] marks) {
      int test = read + 1;
      while (test <= read + 3 && is(test, REFERENCE_MOVES)) {
        test++;
      }
      int target = opcode(test) == Opcodes.IFNULL || opcode(test) == Opcodes.IFNONNULL ? jumpTarget(test) : 0;
      int from = test;
      int to = target;
      if (target > test && opcode(test) == Opcodes.IFNULL) {
        // The other branch must leave before it reaches this one.
        from = target;
        to = opcode(from - 1) == Opcodes.GOTO ? jumpTarget(from - 1) : is(from - 1, EXITS) ? starts.length : from;
      }
      for (int i = from; i < to; i++) {
        if (opcode(i) == Opcodes.NEW || opcode(i) == Opcodes.INVOKESTATIC) {
          Arrays.fill(marks, from, to, field);
          return;
        }
      }
    }

    private int jumpTarget(int i) {
      return Arrays.binarySearch(starts, starts[i] + bytes.getShort(starts[i] + 1));
    }

    private int opcode(int i) {
      return i < 0 || i >= starts.length ? -1 : bytes.get(starts[i]) & 0xFF;
    }

    private int constant(int i) {
      return bytes.getChar(starts[i] + 1);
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
}
