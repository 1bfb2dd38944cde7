package cloudpicklejx.statics;

import static cloudpicklejx.classfile.Opcodes.GETSTATIC;
import static cloudpicklejx.classfile.Opcodes.INVOKESTATIC;
import static cloudpicklejx.classfile.Opcodes.NEW;
import static cloudpicklejx.classfile.Opcodes.PUTSTATIC;

import cloudpicklejx.classfile.ClassFile;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The ways in which one method's code reaches the application's static state. */
final class Uses {
  private static final ClassValue<Map<String, Uses>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Map<String, Uses> computeValue(Class<?> type) {
          Map<String, Uses> bySignature = new TreeMap<>();
          ClassFile file = ClassFile.of(type);
          for (String signature : file == null ? List.<String>of() : file.methodSignatures()) {
            if (file.hasCode(signature)) {
              bySignature.put(signature, new Uses(type, file, signature));
            }
          }
          return bySignature;
        }
      };

  /** A field's name or a method's signature, with the class by which the code names it. */
  static final class Member {
    final String className;
    final String name;

    Member(String internalClassName, String name) {
      className = internalClassName.replace('/', '.');
      this.name = name;
    }
  }

  final Class<?> owner;
  final List<Member> read = new ArrayList<>(0);
  final List<Member> countedUp = new ArrayList<>(0);
  /** The static methods that it calls, and those of its own class. */
  final List<Member> called = new ArrayList<>(0);
  /** Whether it is a constructor, or a static method that calls one of its own class's. */
  final boolean constructs;
  final boolean initializes;

  private Uses(Class<?> owner, ClassFile file, String signature) {
    this.owner = owner;
    Code code = new Code(file, signature);
    boolean makesOwn = false;
    for (int i = 0; i < code.size(); i++) {
      int opcode = code.opcode(i);
      makesOwn |= opcode == NEW && file.text(code.constant(i)).equals(file.name);
      String named =
          opcode == GETSTATIC || opcode == PUTSTATIC || code.isCall(i) ? file.ownerOf(code.constant(i)) : null;
      if (named == null || named.startsWith("java/")) {
        continue;
      }
      String name = file.nameOf(code.constant(i));
      if (opcode == INVOKESTATIC || code.isCall(i) && named.equals(file.name)) {
        called.add(new Member(named, name + file.descriptorOf(code.constant(i))));
      }
      if (opcode == GETSTATIC) {
        read.add(new Member(named, name));
      }
      if (code.countsUp(i)) {
        countedUp.add(new Member(named, name));
      }
    }
    initializes = signature.startsWith("<clinit>");
    constructs =
        signature.startsWith("<init>") || makesOwn && !initializes && Modifier.isStatic(file.modifiers(signature));
  }

  /** By signature, for the methods that have code. */
  static Map<String, Uses> in(Class<?> type) {
    return BY_CLASS.get(type);
  }
}
