package cloudpicklejx.objects;

import static cloudpicklejx.classfile.Opcodes.*;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.CodeText;
import cloudpicklejx.codec.ScalarCodec;
import java.lang.reflect.Field;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Which fields the reading hooks of a class name, in their own code and in all that they can hand an object to.
 *
 * <p>That a hook has changed a field is observed afterwards. That it has read one cannot be, and a constructor
 * that it needs cannot be run once it has started. So a load takes these two things from its code.
 */
public class HookCode {
  private static final List<String> HOOKS =
      List.of(
          "readObject(Ljava/io/ObjectInputStream;)V", "readExternal(Ljava/io/ObjectInput;)V",
          "readResolve()Ljava/lang/Object;", "validateObject()V");
  private static final Map<List<Class<?>>, HookCode> KNOWN = new ConcurrentHashMap<>();

  public final Set<Field> read = new HashSet<>();
  public final Set<Field> assigned = new HashSet<>();
  /** The fields that are assigned, or whose object can be changed and is used for more than its size. */
  public final Set<Field> mayChange = new HashSet<>();
  /** The fields that are assigned what a constructor or a method gives, and so not what the stream does. */
  public final Set<Field> builtAnew = new HashSet<>();
  boolean registersValidation;
  /** Whether it uses reflection, or hands the object to a method whose code cannot be found. */
  boolean isIncomplete;

  /** The class with the hooks, and the class of the object that they may use. */
  private final List<Class<?>> classes;
  private final Map<Class<?>, ClassFile> files = new HashMap<>();
  private final Set<String> visited = new HashSet<>();
  private final Deque<Runnable> work = new ArrayDeque<>();

  protected HookCode(Class<?> hooked, Class<?> target) {
    classes = List.of(hooked, target);
  }

  /** What a class's hooks do with their own object. */
  public static HookCode of(Class<?> type) {
    return of(type, type);
  }

  static HookCode of(Class<?> hooked, Class<?> target) {
    return KNOWN.computeIfAbsent(List.of(hooked, target), key -> new HookCode(hooked, target).followHooks());
  }

  /** What a superclass's constructor without arguments does, through the methods that {@code type} overrides. */
  static HookCode ofConstructor(Class<?> superclass, Class<?> type) {
    HookCode code = new HookCode(type, type);
    code.follow(superclass, "<init>()V");
    return code.finish();
  }

  protected final HookCode followHooks() {
    for (Class<?> owner = classes.get(0); Anatomy.isSerializable(owner); owner = owner.getSuperclass()) {
      for (String hook : HOOKS) {
        follow(owner, hook);
      }
    }
    return finish();
  }

  private HookCode finish() {
    while (!work.isEmpty()) {
      work.remove().run();
    }
    visited.clear();
    files.clear();
    return this;
  }

  /** Queues the method that a class declares or inherits. Returns whether it has code. */
  private boolean follow(Class<?> from, String signature) {
    for (Class<?> owner = from; owner != null && owner != Object.class; owner = owner.getSuperclass()) {
      ClassFile file = files.computeIfAbsent(owner, ClassFile::of);
      isIncomplete |= file == null;
      if (file != null && file.methodSignatures().contains(signature)) {
        if (file.hasCode(signature) && visited.add(owner.getName() + signature)) {
          work.add(() -> visit(file, signature));
        }
        return file.hasCode(signature);
      }
    }
    return false;
  }

  private void visit(ClassFile file, String signature) {
    ByteBuffer code = ByteBuffer.wrap(file.instructions(signature));
    for (int at = 0, previous = 0, next; at < code.limit(); previous = at, at = next) {
      next = at + CodeText.length(code, at);
      int opcode = code.get(at) & 0xFF;
      int member = opcode >= GETFIELD && opcode <= INVOKEDYNAMIC ? code.getChar(at + 1) : 0;
      // A lambda that goes straight into a field is kept for later. Any other may run at once.
      member = opcode != INVOKEDYNAMIC ? member : (code.get(next) & 0xFF) == PUTFIELD ? 0 : bodyOfLambda(file, member);
      Class<?> owner = member == 0 ? null : classNamed(file.ownerOf(member), file.loader);
      note(opcode, owner, owner == null ? null : file.nameOf(member));
      Field field = owner == null || opcode > PUTFIELD ? null : fieldNamed(owner, file.nameOf(member));
      if (owner != null && opcode > PUTFIELD) {
        visitCall(owner, file.nameOf(member) + file.descriptorOf(member));
      } else if (field != null && opcode == GETFIELD) {
        read.add(field);
        if (!ScalarCodec.holdsOnlyValues(field.getType()) && !asksForSize(file, code, next)) {
          mayChange.add(field);
        }
      } else if (field != null && !signature.startsWith("<init>")) {
        assigned.add(field);
        mayChange.add(field);
        if (isCall(code, previous) && !file.ownerOf(code.getChar(previous + 1)).startsWith("java/io/ObjectInput")) {
          builtAnew.add(field);
        }
      }
    }
  }

  /** Called with each instruction, and the field or the method that it names, if any. */
  protected void note(int opcode, Class<?> owner, String name) {
    isIncomplete |= owner == Field.class;
    registersValidation |= "registerValidation".equals(name);
  }

  private void visitCall(Class<?> owner, String signature) {
    String parameters = signature.substring(0, signature.indexOf(')'));
    for (Class<?> type : classes) {
      // A call through List or Map is nearly always on another object.
      if (owner.isAssignableFrom(type) && !(owner.isInterface() && Jdk.owns(owner))) {
        follow(owner, signature);
        follow(signature.startsWith("<init>") ? owner : type, signature);
      } else if (namesSupertype(parameters, type)) {
        isIncomplete |= !follow(owner, signature);
        follow(owner, "validateObject()V");
      } else if (!Jdk.owns(owner) && (parameters.contains("Ljava/lang/Object;") || mayHold(owner, type))) {
        follow(owner, signature);
      }
    }
  }

  /** Whether a field of the holder is declared as this class, or as one of the application's above it. */
  static boolean mayHold(Class<?> holder, Class<?> type) {
    return InstanceField.allOf(holder).stream().anyMatch(field -> !Jdk.owns(field.type()) && field.type().isAssignableFrom(type));
  }

  private static boolean namesSupertype(String parameters, Class<?> type) {
    return type != null && !Jdk.owns(type)
        && (parameters.contains("L" + type.getName().replace('.', '/') + ";") || namesSupertype(parameters, type.getSuperclass())
            || Arrays.stream(type.getInterfaces()).anyMatch(each -> namesSupertype(parameters, each)));
  }

  /** The constant of the method that a call site's lambda runs, or 0 if it makes no lambda. */
  private static int bodyOfLambda(ClassFile file, int callSite) {
    int[] bootstrap = file.bootstrapOf(callSite);
    boolean hasHandle = bootstrap.length > 2 && file.tag(bootstrap[2]) == ClassFile.METHOD_HANDLE;
    return hasHandle && file.tag(file.second(bootstrap[2])) != ClassFile.FIELD_REF ? file.second(bootstrap[2]) : 0;
  }

  private static boolean isCall(ByteBuffer code, int at) {
    return (code.get(at) & 0xFF) >= INVOKEVIRTUAL && (code.get(at) & 0xFF) <= INVOKEINTERFACE;
  }

  private static boolean asksForSize(ClassFile file, ByteBuffer code, int at) {
    int method = isCall(code, at) ? code.getChar(at + 1) : 0;
    return (code.get(at) & 0xFF) == ARRAYLENGTH
        || method != 0 && file.ownerOf(method).startsWith("java/util/") && file.nameOf(method).matches("size|isEmpty");
  }

  /** Null if it cannot be loaded, in which case the code that needs it does not run either. */
  private static Class<?> classNamed(String internalName, ClassLoader loader) {
    try {
      Class<?> type = Class.forName(internalName.replace('/', '.'), false, loader);
      InstanceField.allOf(type);
      return type;
    } catch (ClassNotFoundException | LinkageError e) {
      return null;
    }
  }

  /** Null unless one of the two classes has the field. */
  private Field fieldNamed(Class<?> owner, String name) {
    for (InstanceField field : InstanceField.allOf(owner)) {
      if (field.name.equals(name)) {
        return classes.stream().anyMatch(field.declarer()::isAssignableFrom) ? field.field : null;
      }
    }
    return null;
  }
}
