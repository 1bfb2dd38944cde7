package cloudpicklejx.statics;

import static cloudpicklejx.classfile.Opcodes.GETSTATIC;
import static cloudpicklejx.classfile.Opcodes.INVOKESPECIAL;
import static cloudpicklejx.classfile.Opcodes.INVOKESTATIC;
import static cloudpicklejx.classfile.Opcodes.PUTSTATIC;

import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.CodeText;
import java.lang.invoke.MethodHandleInfo;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** The ways in which one method's code reaches static state. */
final class Uses {
  /** Stands for the method references of a class, which belong to none of its methods. */
  private static final String REFERENCES = "";


  private static final ClassValue<Map<String, Uses>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Map<String, Uses> computeValue(Class<?> type) {
          ClassFile file = ClassFile.of(type);
          return file == null ? Map.of() : read(file);
        }
      };

  /** By the name of a class whose static members or constructors it uses: the signatures of those that it calls. */
  final Map<String, Set<String>> calls = new HashMap<>(4);

  /** By signature, for the methods that have code. */
  static Map<String, Uses> in(Class<?> type) {
    return BY_CLASS.get(type);
  }

  private static Map<String, Uses> read(ClassFile file) {
    Map<String, Uses> bySignature = new HashMap<>();
    for (String signature : file.methodSignatures()) {
      if (file.hasCode(signature)) {
        bySignature.put(signature, inCode(file, ByteBuffer.wrap(file.instructions(signature))));
      }
    }
    Uses references = new Uses();
    for (int constant = 1; constant < file.constantCount(); constant++) {
      int kind = file.tag(constant) == ClassFile.METHOD_HANDLE ? file.first(constant) : 0;
      if (kind == MethodHandleInfo.REF_invokeStatic || kind == MethodHandleInfo.REF_newInvokeSpecial) {
        references.add(file, file.second(constant), true);
      }
    }
    bySignature.put(REFERENCES, references);
    return bySignature;
  }

  private static Uses inCode(ClassFile file, ByteBuffer code) {
    Uses uses = new Uses();
    for (int at = 0; at < code.limit(); at += CodeText.length(code, at)) {
      int opcode = code.get(at) & 0xFF;
      if (opcode == GETSTATIC || opcode == PUTSTATIC) {
        uses.add(file, code.getChar(at + 1), false);
      } else if (opcode == INVOKESTATIC || opcode == INVOKESPECIAL) {
        uses.add(file, code.getChar(at + 1), true);
      }
    }
    return uses;
  }

  private void add(ClassFile file, int member, boolean isCall) {
    if (file.ownerOf(member).startsWith("java/")) {
      return;
    }
    String owner = file.ownerOf(member).replace('/', '.');
    if (!calls.containsKey(owner)) {
      calls.put(owner, new HashSet<>(4));
    }
    if (isCall) {
      calls.get(owner).add(file.nameOf(member) + file.descriptorOf(member));
    }
  }
}
