package cloudpicklejx.objects;

import static cloudpicklejx.classfile.Opcodes.ARRAYLENGTH;
import static cloudpicklejx.classfile.Opcodes.GETFIELD;
import static cloudpicklejx.classfile.Opcodes.INVOKEDYNAMIC;
import static cloudpicklejx.classfile.Opcodes.INVOKEINTERFACE;
import static cloudpicklejx.classfile.Opcodes.INVOKEVIRTUAL;
import static cloudpicklejx.classfile.Opcodes.PUTFIELD;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.CodeText;
import cloudpicklejx.codec.ScalarCodec;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Which fields of a class the code of some reading hooks names, through the methods that it calls on such an object
 * or hands one to.
 *
 * <p>That a hook has changed a field can be seen afterwards, but not that it has read one. Nor can a constructor
 * be run once the hook has started. So these two things are taken from its code.
 */
public final class HookCode {
  private static final List<String> WHILE_READING =
      List.of("readObject(Ljava/io/ObjectInputStream;)V", "readExternal(Ljava/io/ObjectInput;)V");
  private static final String RESOLVE = "readResolve()Ljava/lang/Object;";
  private static final String VALIDATE = "validateObject()V";

  /** By the class with the hooks, and then by the class with the fields. */
  private static final ClassValue<Map<Class<?>, HookCode>> KNOWN =
      new ClassValue<>() {
        @Override
        protected Map<Class<?>, HookCode> computeValue(Class<?> type) {
          return new ConcurrentHashMap<>();
        }
      };

  /** When a piece of code runs. */
  private enum Phase {
    READING,
    /** In readResolve, in a validation or in a lambda, and so perhaps after readObject has returned. */
    LATER,
    CONSTRUCTING
  }

  private final Class<?> hooked;
  private final Class<?> target;
  private final Set<String> visited = new HashSet<>();
  /** The fields that are assigned, or whose object is used for more than its size. */
  private final Set<InstanceField> exposed = new HashSet<>();
  private final Set<InstanceField> assigned = new HashSet<>();
  private final Set<InstanceField> builtAnew = new HashSet<>();
  private boolean readsSuperclasses;
  private boolean assignsOwnField;
  private boolean usesSuperclassesLate;
  private boolean constructorCallsSubclass;
  /** Whether it uses reflection, or hands the object to code that cannot be read. */
  private boolean isIncomplete;

  private HookCode(Class<?> hooked, Class<?> target) {
    this.hooked = hooked;
    this.target = target;
    Class<?> owner = hooked;
    for (; Anatomy.isSerializable(owner); owner = owner.getSuperclass()) {
      for (String hook : WHILE_READING) {
        follow(owner, hook, Phase.READING);
      }
    }
    follow(hooked, RESOLVE, Phase.LATER);
    follow(hooked, VALIDATE, Phase.LATER);
    follow(owner, "<init>()V", Phase.CONSTRUCTING);
    visited.clear();
  }

  /** What a class's hooks do with its own fields. */
  public static HookCode of(Class<?> type) {
    return of(type, type);
  }

  static HookCode of(Class<?> hooked, Class<?> target) {
    return KNOWN.get(hooked).computeIfAbsent(target, key -> new HookCode(hooked, key));
  }

  public boolean assigns(InstanceField field) {
    return assigned.contains(fieldNamed(field.declarer(), field.name));
  }

  /** Whether the field, or the object in it, may be changed. */
  boolean exposes(InstanceField field) {
    return field.isBound() && exposed.contains(fieldNamed(field.declarer(), field.name));
  }

  /** Whether the hooks may change the plain superclasses, or their constructor may set up a transient field. */
  boolean needsConstructor() {
    return isIncomplete
        || exposed.stream().anyMatch(HookCode::isOfPlainClass)
        || constructorCallsSubclass
            && InstanceField.allOf(target).stream().anyMatch(field -> field.isTransient() && !isOfPlainClass(field));
  }

  /** Whether the hooks read the plain superclasses and set another field, which may then depend on what they read. */
  boolean derivesFromSuperclasses() {
    return readsSuperclasses && assignsOwnField;
  }

  boolean readsSuperclasses() {
    return readsSuperclasses;
  }

  boolean usesSuperclassesLate() {
    return usesSuperclassesLate;
  }

  /** The fields whose stored object a load may drop, for one that a constructor or a method has made. */
  public Set<InstanceField> fieldsBuiltAnew() {
    Set<InstanceField> fields = new HashSet<>(builtAnew);
    exposed.stream().filter(HookCode::isOfPlainClass).forEach(fields::add);
    return fields;
  }

  private static boolean isOfPlainClass(InstanceField field) {
    return !Anatomy.isSerializable(field.declarer());
  }

  /** Visits the method that {@code from} declares or inherits. Returns whether it has code. */
  private boolean follow(Class<?> from, String signature, Phase phase) {
    for (Class<?> owner = from; owner != null && owner != Object.class; owner = owner.getSuperclass()) {
      ClassFile file = ClassFile.of(owner);
      isIncomplete |= file == null && phase == Phase.READING;
      if (file != null && file.methodSignatures().contains(signature)) {
        if (file.hasCode(signature) && visited.add(phase + owner.getName() + signature)) {
          constructorCallsSubclass |= phase == Phase.CONSTRUCTING && Anatomy.isSerializable(owner);
          visit(file, ByteBuffer.wrap(file.instructions(signature)), phase);
        }
        return file.hasCode(signature);
      }
    }
    return false;
  }

  private void visit(ClassFile file, ByteBuffer code, Phase phase) {
    for (int at = 0, previous = 0; at < code.limit(); previous = at, at += CodeText.length(code, at)) {
      int opcode = code.get(at) & 0xFF;
      if (isCall(opcode)) {
        visitCall(file, code.getChar(at + 1), phase);
      } else if (opcode == INVOKEDYNAMIC) {
        visitLambda(file, file.bootstrapOf(code.getChar(at + 1)), phase);
      } else if ((opcode == GETFIELD || opcode == PUTFIELD) && phase != Phase.CONSTRUCTING) {
        int member = code.getChar(at + 1);
        InstanceField field = fieldNamed(among(target, file.ownerOf(member)), file.nameOf(member));
        if (field != null && opcode == PUTFIELD) {
          noteAssignment(field, isMadeBy(file, code, previous), phase);
        } else if (field != null) {
          noteRead(field, asksForSize(file, code, at + CodeText.length(code, at)), phase);
        }
      }
    }
  }

  private void noteAssignment(InstanceField field, boolean isMade, Phase phase) {
    assigned.add(field);
    expose(field, phase);
    assignsOwnField |= phase == Phase.READING && !isOfPlainClass(field);
    if (isMade && phase == Phase.READING) {
      builtAnew.add(field);
    }
  }

  private void noteRead(InstanceField field, boolean onlyAsksForSize, Phase phase) {
    readsSuperclasses |= phase == Phase.READING && isOfPlainClass(field);
    if (!onlyAsksForSize && !ScalarCodec.holdsOnlyValues(field.type())) {
      expose(field, phase);
    }
  }

  private void expose(InstanceField field, Phase phase) {
    exposed.add(field);
    usesSuperclassesLate |= phase == Phase.LATER && isOfPlainClass(field);
  }

  private void visitLambda(ClassFile file, int[] bootstrap, Phase phase) {
    boolean hasBody = bootstrap.length > 2 && file.tag(bootstrap[2]) == ClassFile.METHOD_HANDLE;
    if (hasBody && phase != Phase.CONSTRUCTING && file.tag(file.second(bootstrap[2])) != ClassFile.FIELD_REF) {
      visitCall(file, file.second(bootstrap[2]), Phase.LATER);
    }
  }

  private void visitCall(ClassFile file, int method, Phase phase) {
    String signature = file.nameOf(method) + file.descriptorOf(method);
    isIncomplete |= phase != Phase.CONSTRUCTING && file.ownerOf(method).equals("java/lang/reflect/Field");
    boolean isFollowed = false;
    for (Class<?> receiver : List.of(hooked, target)) {
      Class<?> owner = among(receiver, file.ownerOf(method));
      if (owner != null && (phase == Phase.CONSTRUCTING || !signature.startsWith("<init>"))) {
        isFollowed = true;
        follow(owner, signature, phase);
        // The receiver's class may override it.
        follow(signature.startsWith("<init>") ? owner : receiver, signature, phase);
      }
    }
    if (!isFollowed && phase != Phase.CONSTRUCTING && takesObject(signature)) {
      Class<?> other = classNamed(file.ownerOf(method), file.loader);
      isIncomplete |= !follow(other, signature, phase);
      follow(other, VALIDATE, Phase.LATER);
    }
  }

  private boolean takesObject(String signature) {
    String parameters = signature.substring(0, signature.indexOf(')'));
    return supertypesOf(hooked).stream()
        .anyMatch(type -> !Jdk.owns(type) && parameters.contains("L" + internalNameOf(type) + ";"));
  }

  private static boolean isCall(int opcode) {
    return opcode >= INVOKEVIRTUAL && opcode <= INVOKEINTERFACE;
  }

  /** Whether the instruction gives an object that does not come from the stream. */
  private static boolean isMadeBy(ClassFile file, ByteBuffer code, int at) {
    return isCall(code.get(at) & 0xFF) && !file.ownerOf(code.getChar(at + 1)).startsWith("java/io/ObjectInput");
  }

  private static boolean asksForSize(ClassFile file, ByteBuffer code, int at) {
    int opcode = code.get(at) & 0xFF;
    return opcode == ARRAYLENGTH
        || isCall(opcode)
            && file.ownerOf(code.getChar(at + 1)).startsWith("java/util/")
            && List.of("size", "isEmpty").contains(file.nameOf(code.getChar(at + 1)));
  }

  /** The class of that name among {@code lowest} and its {@link #supertypesOf supertypes}, or null. */
  private static Class<?> among(Class<?> lowest, String internalName) {
    return supertypesOf(lowest).stream().filter(type -> internalNameOf(type).equals(internalName)).findAny().orElse(null);
  }

  /** Without the JDK's interfaces: a call through List or Map is nearly always on another object. */
  private static List<Class<?>> supertypesOf(Class<?> lowest) {
    List<Class<?>> types = new ArrayList<>(List.of(lowest));
    for (int i = 0; i < types.size(); i++) {
      Optional.ofNullable(types.get(i).getSuperclass()).ifPresent(types::add);
      Arrays.stream(types.get(i).getInterfaces()).filter(type -> !Jdk.owns(type)).forEach(types::add);
    }
    return types;
  }

  private static String internalNameOf(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  /** Null if it is not on the class path. */
  private static Class<?> classNamed(String internalName, ClassLoader loader) {
    try {
      return Class.forName(internalName.replace('/', '.'), false, loader);
    } catch (ClassNotFoundException | LinkageError e) {
      return null;
    }
  }

  /** The target's field that code means by this name in {@code owner}, or null. */
  private InstanceField fieldNamed(Class<?> owner, String name) {
    for (InstanceField field : InstanceField.allOf(target)) {
      if (owner != null && field.name.equals(name) && field.declarer().isAssignableFrom(owner)) {
        return field;
      }
    }
    return null;
  }
}
