package cloudpicklejx.statics;

import cloudpicklejx.access.Classes;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.CodeText;
import java.lang.invoke.MethodHandleInfo;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The application classes whose static state the objects of one class depend on: the class and its
 * supertypes, and the classes that their code instantiates, or whose static members it uses.
 */
final class Dependencies {
  private static final ClassValue<Dependencies> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected Dependencies computeValue(Class<?> type) {
          return new Dependencies(type);
        }
      };

  private final ClassLoader loader;
  /** They stay names until they are initialized, which saves loading those that never will be. */
  private final Set<String> names = new TreeSet<>();

  private volatile int version;
  private volatile ClassState[] states = {};

  private Dependencies(Class<?> type) {
    loader = type.getClassLoader();
    if (type.isArray()) {
      names.addAll(of(type.getComponentType()).names);
    } else if (!Classes.isJdk(type) && !type.isSynthetic() && !Proxy.isProxyClass(type)) {
      names.add(type.getName());
      addUsed(ClassFile.of(type));
      for (Class<?> supertype : supertypesOf(type)) {
        names.addAll(of(supertype).names);
      }
    }
  }

  static Dependencies of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  /** Of those that are initialized, the ones that have state. Usually there is none. */
  ClassState[] states() {
    int now = Holdings.version;
    if (version != now && !names.isEmpty()) {
      List<ClassState> ready = new ArrayList<>();
      for (Class<?> type : initialized()) {
        if (ClassState.of(type).isReady()) {
          ready.add(ClassState.of(type));
        }
      }
      states = ready.toArray(new ClassState[0]);
      version = now;
    }
    return states;
  }

  List<Class<?>> initialized() {
    List<Class<?>> found = new ArrayList<>();
    for (String name : names) {
      try {
        // Code names an inherited static member by the subclass.
        for (Class<?> each = Holdings.hasSeen(name) ? Class.forName(name, false, loader) : Object.class;
            each != null && !Classes.isJdk(each);
            each = each.getSuperclass()) {
          if (StaticField.isInitialized(each)) {
            found.add(each);
          }
        }
      } catch (ClassNotFoundException e) {
        // The class of that name belongs to a loader which this code cannot see.
      }
    }
    return found;
  }

  private static List<Class<?>> supertypesOf(Class<?> type) {
    List<Class<?>> supertypes = new ArrayList<>(Arrays.asList(type.getInterfaces()));
    if (type.getSuperclass() != null) {
      supertypes.add(type.getSuperclass());
    }
    return supertypes;
  }

  private void addUsed(ClassFile file) {
    if (file == null) {
      return;
    }
    for (int constant = 1; constant < file.constantCount(); constant++) {
      int kind = file.tag(constant) == ClassFile.METHOD_HANDLE ? file.first(constant) : 0;
      if (kind == MethodHandleInfo.REF_invokeStatic || kind == MethodHandleInfo.REF_newInvokeSpecial) {
        names.add(file.ownerOf(file.second(constant)).replace('/', '.'));
      }
    }
    for (String signature : file.methodSignatures()) {
      if ((file.modifiers(signature) & (Modifier.ABSTRACT | Modifier.NATIVE)) != 0) {
        continue;
      }
      ByteBuffer code = ByteBuffer.wrap(file.instructions(signature));
      for (int at = 0; at < code.limit(); at += CodeText.length(code, at)) {
        int opcode = code.get(at) & 0xFF;
        if (opcode == Nest.GETSTATIC || opcode == Nest.PUTSTATIC || opcode == Nest.INVOKESTATIC) {
          names.add(file.ownerOf(code.getChar(at + 1)).replace('/', '.'));
        } else if (opcode == Nest.NEW) {
          names.add(file.text(code.getChar(at + 1)).replace('/', '.'));
        }
      }
    }
  }
}
