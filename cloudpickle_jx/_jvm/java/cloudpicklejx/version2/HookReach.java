package cloudpicklejx.version2;

import static cloudpicklejx.classfile.Opcodes.GETFIELD;
import static cloudpicklejx.classfile.Opcodes.IASTORE;
import static cloudpicklejx.classfile.Opcodes.INVOKEDYNAMIC;
import static cloudpicklejx.classfile.Opcodes.INVOKEINTERFACE;
import static cloudpicklejx.classfile.Opcodes.INVOKEVIRTUAL;
import static cloudpicklejx.classfile.Opcodes.PUTFIELD;
import static cloudpicklejx.classfile.Opcodes.SASTORE;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.CodeText;
import cloudpicklejx.codec.ScalarCodec;
import java.io.ObjectInputValidation;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/**
 * The fields of any object that a class's reading hooks may use, found by following their code through the application.
 *
 * <p>For a stored field it decides only when that gets its value. Whether a hook has changed it is observed later.
 */
final class HookReach {
  private static final int MOST_METHODS = 300;
  private static final List<String> HOOKS =
      List.of(
          "readObject(Ljava/io/ObjectInputStream;)V", "readExternal(Ljava/io/ObjectInput;)V",
          "readResolve()Ljava/lang/Object;", "validateObject()V");
  /** The JDK's methods that change nothing. Any other counts as changing its object. */
  private static final Pattern READS =
      Pattern.compile(
          "(get(?!And)|is|contains|to|unmodifiable|peek).*|size|length|iterator|stream|forEach|keySet|values|entrySet"
              + "|indexOf|hashCode|equals|lock|unlock|readLock|writeLock|newCondition|<init>");
  /** By the class with the hooks, and then by {@link #receiver}. */
  private static final ClassValue<Map<Class<?>, HookReach>> KNOWN =
      new ClassValue<>() {
        @Override
        protected Map<Class<?>, HookReach> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  private final Class<?> hooked;
  /** The class whose overrides are followed, besides the methods that calls name. */
  private final Class<?> receiver;
  private final Map<Class<?>, ClassFile> files = new HashMap<>();
  private final Set<String> visited = new HashSet<>();
  private final Deque<Runnable> work = new ArrayDeque<>();
  private final Set<Class<?>> called = new HashSet<>();
  private final Set<String> read = new HashSet<>();
  private final Set<String> assigned = new HashSet<>();
  /** The classes on whose objects the code makes changes. */
  private final Set<Class<?>> changed = new HashSet<>();

  private HookReach(Class<?> hooked, Class<?> receiver) {
    this.hooked = hooked;
    this.receiver = receiver;
    for (Class<?> owner = hooked; owner != null; owner = owner.getSuperclass()) {
      for (String hook : HOOKS) {
        follow(owner, hook);
      }
    }
    for (int left = MOST_METHODS; left > 0 && !work.isEmpty(); left--) {
      work.remove().run();
    }
    // This object lasts as long as its class.
    work.clear();
    files.clear();
  }

  /** What the hooks of one class may do with an object of another. */
  static HookReach of(Class<?> hooked, Class<?> target) {
    Map<Class<?>, HookReach> known = KNOWN.get(hooked);
    HookReach alone = known.computeIfAbsent(hooked, key -> new HookReach(hooked, key));
    for (Class<?> each : alone.called) {
      if (each.isAssignableFrom(target)) {
        return known.computeIfAbsent(target, key -> new HookReach(hooked, key));
      }
    }
    return alone;
  }

  boolean mayRead(InstanceField field) {
    return read.contains(keyOf(field));
  }

  private boolean mayAssign(InstanceField field) {
    return assigned.contains(keyOf(field));
  }

  /** Whether the code may assign the field, or change what it holds. */
  boolean mayChange(InstanceField field) {
    Class<?> type = field.type();
    return mayAssign(field)
        || mayRead(field) && !ScalarCodec.holdsOnlyValues(type) && changed.stream().anyMatch(each -> mayHold(type, each));
  }

  /** An application's object, an array or a collection may hold the changed object at any depth. */
  private static boolean mayHold(Class<?> type, Class<?> changed) {
    return type.isAssignableFrom(changed) || changed.isAssignableFrom(type)
        || (!Jdk.owns(type) || isContainer(type)) && isContainer(changed);
  }

  private static boolean isContainer(Class<?> type) {
    return type.isArray() || Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
  }

  private static String keyOf(InstanceField field) {
    return field.declarer().getName() + "." + field.name;
  }

  /** Queues the method that a class declares or inherits. */
  private void follow(Class<?> from, String signature) {
    for (Class<?> owner = from; owner != null && !Jdk.owns(owner) && visited.add(owner.getName() + signature);
        owner = owner.getSuperclass()) {
      ClassFile file = files.computeIfAbsent(owner, ClassFile::of);
      if (file != null && file.methodSignatures().contains(signature)) {
        if (file.hasCode(signature)) {
          work.add(() -> visit(file, ByteBuffer.wrap(file.instructions(signature))));
        }
        return;
      }
    }
  }

  private void visit(ClassFile file, ByteBuffer code) {
    for (int at = 0; at < code.limit(); at += CodeText.length(code, at)) {
      int opcode = code.get(at) & 0xFF;
      try {
        if (opcode >= IASTORE && opcode <= SASTORE) {
          changed.add(Object[].class);
        } else if (opcode == GETFIELD || opcode == PUTFIELD) {
          visitField(file, code.getChar(at + 1), opcode == PUTFIELD);
        } else if (opcode >= INVOKEVIRTUAL && opcode <= INVOKEINTERFACE) {
          visitCall(file, code.getChar(at + 1), opcode == INVOKEVIRTUAL || opcode == INVOKEINTERFACE);
        } else if (opcode == INVOKEDYNAMIC) {
          visitLambda(file, file.bootstrapOf(code.getChar(at + 1)));
        }
      } catch (ClassNotFoundException | LinkageError e) {
        // Code that needs a missing class does not run.
      }
    }
  }

  private void visitField(ClassFile file, int member, boolean isAssigned) throws ClassNotFoundException {
    Class<?> owner = ownerOf(file, member);
    for (InstanceField field : InstanceField.allOf(owner)) {
      if (field.name.equals(file.nameOf(member))) {
        (isAssigned ? assigned : read).add(keyOf(field));
        break;
      }
    }
    if (isAssigned) {
      changed.add(owner);
    }
  }

  private void visitLambda(ClassFile file, int[] bootstrap) throws ClassNotFoundException {
    boolean hasBody = bootstrap.length > 2 && file.tag(bootstrap[2]) == ClassFile.METHOD_HANDLE;
    if (hasBody && file.tag(file.second(bootstrap[2])) != ClassFile.FIELD_REF) {
      visitCall(file, file.second(bootstrap[2]), true);
    }
  }

  private void visitCall(ClassFile file, int method, boolean isVirtual) throws ClassNotFoundException {
    Class<?> owner = ownerOf(file, method);
    String signature = file.nameOf(method) + file.descriptorOf(method);
    // The code behind an interface of the application's is as unknown as the JDK's.
    if (isVirtual && owner != Object.class && !READS.matcher(file.nameOf(method)).matches()) {
      changed.add(owner);
    }
    follow(owner, signature);
    if (isVirtual && !Jdk.owns(owner)) {
      called.add(owner);
      follow(owner.isAssignableFrom(receiver) ? receiver : owner, signature);
    }
    if (file.nameOf(method).equals("<init>") && ObjectInputValidation.class.isAssignableFrom(owner)) {
      follow(owner, "validateObject()V");
    }
  }

  private Class<?> ownerOf(ClassFile file, int member) throws ClassNotFoundException {
    return Class.forName(file.ownerOf(member).replace('/', '.'), false, hooked.getClassLoader());
  }
}
