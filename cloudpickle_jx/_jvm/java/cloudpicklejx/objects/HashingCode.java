package cloudpicklejx.objects;

import static cloudpicklejx.classfile.Opcodes.ALOAD_0;
import static cloudpicklejx.classfile.Opcodes.ALOAD_3;
import static cloudpicklejx.classfile.Opcodes.CHECKCAST;
import static cloudpicklejx.classfile.Opcodes.DUP;
import static cloudpicklejx.classfile.Opcodes.GETFIELD;
import static cloudpicklejx.classfile.Opcodes.GETSTATIC;
import static cloudpicklejx.classfile.Opcodes.ICONST_0;
import static cloudpicklejx.classfile.Opcodes.ILOAD;
import static cloudpicklejx.classfile.Opcodes.ILOAD_0;
import static cloudpicklejx.classfile.Opcodes.INVOKEDYNAMIC;
import static cloudpicklejx.classfile.Opcodes.INVOKEINTERFACE;
import static cloudpicklejx.classfile.Opcodes.INVOKEVIRTUAL;
import static cloudpicklejx.classfile.Opcodes.LDC;
import static cloudpicklejx.classfile.Opcodes.LDC_W;
import static cloudpicklejx.classfile.Opcodes.NEW;
import static cloudpicklejx.classfile.Opcodes.PUTFIELD;
import static cloudpicklejx.classfile.Opcodes.PUTSTATIC;

import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.CodeText;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What a hashCode or a constructor does with its class's fields, through the methods of that class that it calls. */
final class HashingCode {
  /** The JDK's and Guava's methods that give back their one argument, or an equal object. */
  private static final Set<String> PASSING =
      Set.of(
          "requireNonNull", "checkNotNull", "copyOf", "clone", "unmodifiableList", "unmodifiableSet", "unmodifiableMap",
          "<init>");
  /** Methods whose result follows from their arguments alone. */
  private static final Set<String> HASHING =
      Set.of(
          "hashCode", "hash", "deepHashCode", "identityHashCode", "ordinal", "valueOf", "asList", "doubleToLongBits",
          "floatToIntBits", "min", "max", "abs", "rotateLeft", "rotateRight");
  /** The classes whose constructors have no effect. */
  private static final String HARMLESS = "java/lang/(Object|\\w+Exception)|java/util/\\w+(List|Set|Map)";
  private static final int MOST_SUPERCLASSES = 4;

  final Set<String> read = new HashSet<>();
  /** The fields that it sets to something other than zero. */
  final Set<String> assigned = new HashSet<>();
  /** By local variable: the field in which the method stores it as it is. */
  final Map<Integer, String> stored = new HashMap<>();
  boolean hashes;
  boolean callsOtherConstructor;
  /** Whether it may have an effect, or depend on more than its arguments, the fields and their hashes. */
  boolean doesMore;

  private final ClassFile file;
  /** How many other classes' constructors have led here. */
  private final int depth;
  private final Set<String> visited = new HashSet<>();

  HashingCode(ClassFile file, String signature) {
    this(file, signature, 0);
  }

  private HashingCode(ClassFile file, String signature, int depth) {
    this.file = file;
    this.depth = depth;
    visit(signature, stored);
  }

  private void visit(String signature, Map<Integer, String> variables) {
    if (!file.methodSignatures().contains(signature) || !file.hasCode(signature)) {
      doesMore = true;
    } else if (visited.add(signature)) {
      visitCode(ByteBuffer.wrap(file.instructions(signature)), variables);
    }
  }

  private void visitCode(ByteBuffer code, Map<Integer, String> variables) {
    int previous = 0;
    // The variable on top of the stack, if it lies right above `this`. Otherwise -1.
    int variable = -1;
    for (int at = 0; at < code.limit(); at += CodeText.length(code, at)) {
      int opcode = code.get(at) & 0xFF;
      if (opcode == NEW || opcode == DUP) {
        continue;
      }
      boolean keepsVariable = opcode == CHECKCAST || opcode == LDC || opcode == LDC_W;
      if (opcode == GETFIELD || opcode == PUTFIELD) {
        int member = code.getChar(at + 1);
        doesMore |= !file.ownerOf(member).equals(file.name);
        if (opcode == GETFIELD || previous != ICONST_0) {
          (opcode == GETFIELD ? read : assigned).add(file.nameOf(member));
        }
        if (opcode == PUTFIELD && variable > 0) {
          variables.put(variable, file.nameOf(member));
        }
      } else if (opcode >= INVOKEVIRTUAL && opcode <= INVOKEINTERFACE) {
        keepsVariable = PASSING.contains(file.nameOf(code.getChar(at + 1)));
        visitCall(code.getChar(at + 1));
      }
      doesMore |= opcode == GETSTATIC || opcode == PUTSTATIC || opcode == INVOKEDYNAMIC;
      variable = keepsVariable ? variable : previous == ALOAD_0 ? variableLoadedAt(code, at) : -1;
      previous = opcode;
    }
  }

  private static int variableLoadedAt(ByteBuffer code, int at) {
    int opcode = code.get(at) & 0xFF;
    if (opcode < ILOAD || opcode > ALOAD_3) {
      return -1;
    }
    // Each type has one instruction with an operand, and then one for each of the first four variables.
    return opcode < ILOAD_0 ? code.get(at + 1) & 0xFF : (opcode - ILOAD_0) % 4;
  }

  private void visitCall(int method) {
    String name = file.nameOf(method);
    String owner = file.ownerOf(method);
    hashes |= name.matches("hash|hashCode|deepHashCode|identityHashCode");
    if (owner.equals(file.name) && !name.equals("hashCode")) {
      callsOtherConstructor |= name.equals("<init>");
      visit(name + file.descriptorOf(method), new HashMap<>());
    } else if (name.equals("<init>") && file.descriptorOf(method).equals("()V") && !owner.startsWith("java/")) {
      // A superclass's, as a rule. A chain of them is short, and anything longer may be a loop.
      ClassFile other = depth < MOST_SUPERCLASSES ? ClassFile.find(owner, file.loader) : null;
      doesMore |= other == null || new HashingCode(other, "<init>()V", depth + 1).doesMore;
    } else if (!name.equals("hashCode")) {
      boolean isKnown = owner.startsWith("java/") || owner.startsWith("[") || owner.startsWith("com/google/common/");
      boolean isHarmless =
          name.equals("<init>") ? owner.matches(HARMLESS) : PASSING.contains(name) || HASHING.contains(name);
      doesMore |= !isKnown || !isHarmless;
    }
  }
}
