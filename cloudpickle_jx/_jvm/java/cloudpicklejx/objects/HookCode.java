package cloudpicklejx.objects;

import static cloudpicklejx.classfile.Opcodes.*;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.Instruction;
import cloudpicklejx.codec.ScalarCodec;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
  /** Whether it does more with {@code this} than use its fields and methods, so that any code may get hold of it. */
  boolean handsObjectOn;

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
          boolean isOwn = owner.isAssignableFrom(classes.get(0)) && !Modifier.isStatic(file.modifiers(signature));
          work.add(() -> visit(file, signature, isOwn));
        }
        return file.hasCode(signature);
      }
    }
    return false;
  }

  private void visit(ClassFile file, String signature, boolean isOwnMethod) {
    int unusedLoadsOfThis = 0;
    for (Instruction each : Instruction.allOf(file, signature)) {
      // A lambda that goes straight into a field is kept for later. Any other may run at once.
      boolean isKept = each.opcode == INVOKEDYNAMIC && each.next.opcode == PUTFIELD;
      Class<?> owner = each.opcode < GETFIELD || each.owner.isEmpty() || isKept ? null : classNamed(each.owner, file.loader);
      note(each.opcode, owner, each.name);
      if (owner != null && each.descriptor.startsWith("(")) {
        visitCall(owner, each.name + each.descriptor);
      } else if (owner != null && (each.opcode == GETFIELD || each.opcode == PUTFIELD && !signature.startsWith("<init>"))) {
        fieldNamed(owner, each.name).ifPresent(field -> visitField(each, field));
      }
      unusedLoadsOfThis += (isThis(each) ? 1 : 0) - (usesThis(each, owner) ? 1 : 0);
    }
    handsObjectOn |= isOwnMethod && unusedLoadsOfThis > 0;
  }

  private static boolean isThis(Instruction load) {
    return load.opcode == ALOAD_0 || load.opcode == DUP && load.previous.opcode == ALOAD_0;
  }

  private boolean usesThis(Instruction use, Class<?> owner) {
    if (use.opcode == GETFIELD || use.opcode == ARETURN) {
      return isThis(use.previous);
    }
    return (use.opcode == PUTFIELD || use.opcode == INVOKEVIRTUAL || use.opcode == INVOKESPECIAL)
        && owner != null && owner != Object.class && owner.isAssignableFrom(classes.get(0));
  }

  private void visitField(Instruction use, Field field) {
    boolean isAssigned = use.opcode == PUTFIELD;
    boolean asksForSize =
        use.next.opcode == ARRAYLENGTH || use.next.owner.startsWith("java/util/") && use.next.name.matches("size|isEmpty");
    (isAssigned ? assigned : read).add(field);
    if (isAssigned || !ScalarCodec.holdsOnlyValues(field.getType()) && !asksForSize) {
      mayChange.add(field);
    }
    if (isAssigned && use.previous.isCall() && !use.previous.owner.startsWith("java/io/ObjectInput")) {
      builtAnew.add(field);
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
        // With no code in a class, it is an interface's default method.
        handsObjectOn |= !follow(signature.startsWith("<init>") ? owner : type, signature) && owner != Object.class;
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

  /** Empty unless one of the two classes has the field. */
  private Optional<Field> fieldNamed(Class<?> owner, String name) {
    return InstanceField.allOf(owner).stream().filter(each -> each.name.equals(name)).findFirst().map(each -> each.field)
        .filter(field -> classes.stream().anyMatch(field.getDeclaringClass()::isAssignableFrom));
  }
}
