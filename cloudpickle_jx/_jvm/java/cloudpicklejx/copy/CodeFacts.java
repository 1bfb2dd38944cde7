package cloudpicklejx.copy;

import static cloudpicklejx.classfile.Opcodes.ALOAD_0;
import static cloudpicklejx.classfile.Opcodes.ARETURN;
import static cloudpicklejx.classfile.Opcodes.GOTO;
import static cloudpicklejx.classfile.Opcodes.PUTFIELD;

import cloudpicklejx.Jdk;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.Instruction;

/** What a copy reads from the bytecode of an application's class. */
final class CodeFacts {
  /** A longer chain of helpers, which may be a loop, is taken to hash. */
  private static final int MOST_HELPERS = 4;
  private static final String READ_RESOLVE = "readResolve()Ljava/lang/Object;";

  private static final ClassValue<Boolean> KEEPS_HASHES =
      new ClassValue<>() {
        @Override
        protected Boolean computeValue(Class<?> type) {
          ClassFile file = ClassFile.of(type);
          if (file != null) {
            for (String method : file.methodSignatures()) {
              if (keepsHashes(file, method)) {
                return true;
              }
            }
          }
          return mayKeepHashes(type.getSuperclass());
        }
      };

  private CodeFacts() {}

  /** Whether its state may depend on the hashes of other objects, as that of a hash table or a cached hash does. */
  static boolean mayKeepHashes(Class<?> type) {
    return !Jdk.owns(type) && !type.isArray() && KEEPS_HASHES.get(type);
  }

  private static boolean keepsHashes(ClassFile file, String method) {
    boolean onlyReports = method.equals("hashCode()I") || method.equals("toString()Ljava/lang/String;");
    return (!onlyReports || storesField(file, method)) && hashes(file, method, 0);
  }

  private static boolean storesField(ClassFile file, String method) {
    return Instruction.allOf(file, method).stream().anyMatch(each -> each.opcode == PUTFIELD);
  }

  /** @param depth how many helpers have led here */
  private static boolean hashes(ClassFile file, String method, int depth) {
    for (Instruction each : Instruction.allOf(file, method)) {
      boolean isOnlyPrinted = each.next.isCall() && each.next.descriptor.startsWith("(I)Ljava/lang/String");
      if (each.isCall() && !isOnlyPrinted && mayHash(file, method, each, depth)) {
        return true;
      }
    }
    return false;
  }

  private static boolean mayHash(ClassFile file, String caller, Instruction call, int depth) {
    String owner = call.owner;
    String called = call.name + call.descriptor;
    if (called.equals("hashCode()I")) {
      return !owner.startsWith("java/lang/") || owner.equals("java/lang/Object");
    }
    // Whatever else hashes an object, in the JDK or in a library, takes it last and returns an int.
    if (!called.endsWith("Ljava/lang/Object;)I")) {
      return false;
    }
    if (owner.startsWith("java/")) {
      return owner.equals("java/lang/System") || owner.equals("java/util/Objects") || owner.equals("java/util/Arrays");
    }
    ClassFile helper = depth < MOST_HELPERS ? ClassFile.find(owner, file.loader) : null;
    if (helper != null && helper.methodSignatures().contains(called) && helper.hasCode(called)) {
      return hashes(helper, called, depth + 1);
    }
    // It may be a hashing strategy, unless the caller is a wrapper that hands the same call on.
    return depth > 0 || !called.equals(caller);
  }

  /** Whether each way out of its readResolve is {@code return this}. */
  static boolean resolvesToItself(Class<?> type) {
    for (Class<?> owner = type; !Jdk.owns(owner); owner = owner.getSuperclass()) {
      ClassFile file = ClassFile.of(owner);
      if (file != null && file.methodSignatures().contains(READ_RESOLVE)) {
        return file.hasCode(READ_RESOLVE) && Instruction.allOf(file, READ_RESOLVE).stream().noneMatch(CodeFacts::returnsAnother);
      }
    }
    return false;
  }

  /** In {@code found ? other : this}, a jump leads past the second value to the same return. */
  private static boolean returnsAnother(Instruction last) {
    return last.opcode == ARETURN && (last.previous.opcode != ALOAD_0 || last.previous.previous.opcode == GOTO);
  }
}
