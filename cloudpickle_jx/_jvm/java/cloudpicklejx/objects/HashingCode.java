package cloudpicklejx.objects;

import static cloudpicklejx.classfile.Opcodes.ALOAD_0;
import static cloudpicklejx.classfile.Opcodes.CHECKCAST;
import static cloudpicklejx.classfile.Opcodes.DUP;
import static cloudpicklejx.classfile.Opcodes.GETFIELD;
import static cloudpicklejx.classfile.Opcodes.GETSTATIC;
import static cloudpicklejx.classfile.Opcodes.ICONST_0;
import static cloudpicklejx.classfile.Opcodes.INVOKEDYNAMIC;
import static cloudpicklejx.classfile.Opcodes.LDC;
import static cloudpicklejx.classfile.Opcodes.LDC_W;
import static cloudpicklejx.classfile.Opcodes.NEW;
import static cloudpicklejx.classfile.Opcodes.PUTFIELD;
import static cloudpicklejx.classfile.Opcodes.PUTSTATIC;

import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.Instruction;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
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

  final Set<String> read = new HashSet<>();
  /** The fields that it sets to something other than zero. */
  final Set<String> assigned = new HashSet<>();
  /** By local variable: the field in which the method stores it as it is. */
  final Map<Integer, String> stored = new HashMap<>();
  boolean hashes;
  boolean callsOtherConstructor;
  /** Whether it may have an effect, or depend on more than its arguments, the fields and their hashes. */
  boolean doesMore;

  private final Set<String> visited;

  HashingCode(ClassFile file, String signature) {
    this(file, signature, new HashSet<>());
  }

  private HashingCode(ClassFile file, String signature, Set<String> visited) {
    this.visited = visited;
    visit(file, signature, stored);
  }

  private void visit(ClassFile file, String signature, Map<Integer, String> variables) {
    List<Instruction> code = file == null ? List.of() : Instruction.allOf(file, signature);
    doesMore |= code.isEmpty();
    if (code.isEmpty() || !visited.add(file.name + signature)) {
      return;
    }
    for (Instruction each : code) {
      boolean isField = each.opcode == GETFIELD || each.opcode == PUTFIELD;
      doesMore |= isField ? !each.owner.equals(file.name)
          : each.opcode == GETSTATIC || each.opcode == PUTSTATIC || each.opcode == INVOKEDYNAMIC;
      if (each.isCall()) {
        visitCall(file, each);
      } else if (each.opcode == GETFIELD) {
        read.add(each.name);
      } else if (each.opcode == PUTFIELD && each.previous.opcode != ICONST_0) {
        assigned.add(each.name);
        variables.put(variableStoredBy(each), each.name);
        variables.remove(-1);
      }
    }
  }

  /** The variable in {@code this.field = variable}, be it checked or copied on the way. -1 for any other statement. */
  private static int variableStoredBy(Instruction store) {
    Instruction value = store.previous;
    while (List.of(CHECKCAST, LDC, LDC_W).contains(value.opcode) || value.isCall() && PASSING.contains(value.name)) {
      value = value.previous;
    }
    Instruction holder = value.previous;
    while (holder.opcode == NEW || holder.opcode == DUP) {
      holder = holder.previous;
    }
    return holder.opcode == ALOAD_0 ? value.variable : -1;
  }

  private void visitCall(ClassFile file, Instruction call) {
    boolean isConstructor = call.name.equals("<init>");
    hashes |= call.name.matches("hash|hashCode|deepHashCode|identityHashCode");
    if (call.name.equals("hashCode")) {
      return;
    }
    if (call.owner.equals(file.name)) {
      callsOtherConstructor |= isConstructor;
      visit(file, call.name + call.descriptor, new HashMap<>());
    } else if (isConstructor && call.descriptor.equals("()V") && !call.owner.startsWith("java/")) {
      // A superclass's, as a rule.
      doesMore |= new HashingCode(ClassFile.find(call.owner, file.loader), "<init>()V", visited).doesMore;
    } else {
      boolean isKnown = call.owner.matches("(java/|\\[|com/google/common/).*");
      doesMore |= !isKnown || !(isConstructor ? call.owner.matches(HARMLESS) : PASSING.contains(call.name) || HASHING.contains(call.name));
    }
  }
}
