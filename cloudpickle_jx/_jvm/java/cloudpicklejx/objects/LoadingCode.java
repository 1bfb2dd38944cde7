package cloudpicklejx.objects;

import static cloudpicklejx.classfile.Opcodes.ARRAYLENGTH;
import static cloudpicklejx.classfile.Opcodes.GETFIELD;
import static cloudpicklejx.classfile.Opcodes.INVOKEDYNAMIC;
import static cloudpicklejx.classfile.Opcodes.INVOKEINTERFACE;
import static cloudpicklejx.classfile.Opcodes.INVOKEVIRTUAL;
import static cloudpicklejx.classfile.Opcodes.PUTFIELD;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.CodeText;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * Reads the code that runs as a Serializable object loads, to learn what it does with the object's fields.
 *
 * <p>Code that may write to the plain superclasses has to start from their constructor, as it does under the
 * JDK. Code that only reads them should see the stored state. Whatever cannot be shown to only read counts as writing.
 */
final class LoadingCode {
  private static final String READ_OBJECT = "readObject(Ljava/io/ObjectInputStream;)V";
  /** Methods without arguments that change no collection and hand out no way to. */
  private static final Set<String> QUESTIONS =
      Set.of("size", "isEmpty", "length", "toString", "hashCode", "toArray", "stream");
  /** The methods by which a hook takes an object from the stream, or from the result of readFields. */
  private static final Set<String> READS = Set.of("readObject", "readUnshared", "get");
  private static final ClassValue<Set<InstanceField>> BUILT_ANEW =
      new ClassValue<>() {
        @Override
        protected Set<InstanceField> computeValue(Class<?> type) {
          LoadingCode hooks = new LoadingCode(type);
          for (Class<?> owner = type; Anatomy.isSerializable(owner); owner = owner.getSuperclass()) {
            hooks.visit(owner, READ_OBJECT);
          }
          hooks.visit(type, "readExternal(Ljava/io/ObjectInput;)V");
          return hooks.builtAnew;
        }
      };

  private final Class<?> type;
  private final Set<String> visited = new HashSet<>();
  private final Set<InstanceField> builtAnew = new HashSet<>();
  private boolean readsSuperclass;
  private boolean mayWriteSuperclass;
  private boolean reachesSubclass;

  private LoadingCode(Class<?> type) {
    this.type = type;
  }

  /** The fields to which the hooks assign what a constructor or a factory gives, and not what they have read. */
  static Set<InstanceField> fieldsBuiltAnew(Class<?> type) {
    return BUILT_ANEW.get(type);
  }

  static boolean needsConstructor(Anatomy anatomy) {
    LoadingCode hooks = new LoadingCode(anatomy.type);
    boolean hasOwnData = false;
    for (Layer layer : anatomy.layers) {
      if (layer instanceof SerialLayer && ((SerialLayer) layer).hasReadHook()) {
        hasOwnData |= ((SerialLayer) layer).form != SerialLayer.Form.FIELDS;
        hooks.visit(layer.owner, READ_OBJECT);
      }
    }
    // A transient field may be a cache that the JDK's streams would empty, as the hook's author expects.
    boolean mayRebuild = hooks.mayWriteSuperclass || !hooks.readsSuperclass && hasTransientSuperclassField(anatomy);
    if (hasOwnData || anatomy.hasReadHooks() && mayRebuild) {
      return true;
    }
    // A constructor that calls an overridden method may be what sets up the subclass's transient fields.
    LoadingCode constructor = new LoadingCode(anatomy.type);
    constructor.visit(anatomy.firstPlainSuperclass(), "<init>()V");
    return constructor.reachesSubclass && !hooks.readsSuperclass
        && hasTransientField(anatomy.type, anatomy.firstPlainSuperclass());
  }

  private static boolean hasTransientSuperclassField(Anatomy anatomy) {
    Class<?> plain = anatomy.firstPlainSuperclass();
    return !Classes.isJdk(plain) && hasTransientField(plain, null);
  }

  private static boolean hasTransientField(Class<?> lowest, Class<?> end) {
    for (Class<?> owner = lowest; owner != end; owner = owner.getSuperclass()) {
      for (InstanceField field : InstanceField.declaredBy(owner)) {
        if (field.isTransient()) {
          return true;
        }
      }
    }
    return false;
  }

  /** Follows the method that {@code from} declares or inherits. */
  private void visit(Class<?> from, String signature) {
    for (Class<?> owner = from; owner != Object.class && visited.add(owner.getName() + signature);
        owner = owner.getSuperclass()) {
      ClassFile file = ClassFile.of(owner);
      if (file == null) {
        mayWriteSuperclass = true;
        return;
      }
      if (file.methodSignatures().contains(signature)) {
        reachesSubclass |= Anatomy.isSerializable(owner);
        mayWriteSuperclass |= !file.hasCode(signature);
        if (file.hasCode(signature)) {
          visitCode(file, ByteBuffer.wrap(file.instructions(signature)));
        }
        return;
      }
    }
  }

  private void visitCode(ClassFile file, ByteBuffer code) {
    for (int at = 0, next; at < code.limit(); at = next) {
      next = at + CodeText.length(code, at);
      int opcode = code.get(at) & 0xFF;
      if (opcode == INVOKEDYNAMIC) {
        mayWriteSuperclass |= !file.nameOf(code.getChar(at + 1)).startsWith("makeConcat");
      } else if (opcode == GETFIELD || opcode == PUTFIELD) {
        InstanceField field = superclassField(file, code.getChar(at + 1));
        readsSuperclass |= field != null;
        mayWriteSuperclass |= field != null
            && (opcode == PUTFIELD || !Resemblance.holdsValues(field.type()) && !isQuestion(file, code, next));
      } else if (opcode >= INVOKEVIRTUAL && opcode <= INVOKEINTERFACE) {
        visitCall(file, code.getChar(at + 1), opcode == INVOKEVIRTUAL || opcode == INVOKEINTERFACE);
        if (!READS.contains(file.nameOf(code.getChar(at + 1))) && (code.get(next) & 0xFF) == PUTFIELD) {
          Optional.ofNullable(fieldOf(file, code.getChar(next + 1))).ifPresent(builtAnew::add);
        }
      }
    }
  }

  private static boolean isQuestion(ClassFile file, ByteBuffer code, int at) {
    int opcode = code.get(at) & 0xFF;
    return opcode == ARRAYLENGTH
        || (opcode == INVOKEVIRTUAL || opcode == INVOKEINTERFACE)
        && QUESTIONS.contains(file.nameOf(code.getChar(at + 1)));
  }

  private void visitCall(ClassFile file, int method, boolean isVirtual) {
    String signature = file.nameOf(method) + file.descriptorOf(method);
    Class<?> owner = inHierarchy(file.ownerOf(method));
    if (owner == null) {
      // Other code could be handed the object itself.
      mayWriteSuperclass |= !file.ownerOf(method).startsWith("java/")
          || file.ownerOf(method).matches("java/(lang/reflect/.*|lang/invoke/.*|util/Collections)")
          || signature.startsWith("registerValidation");
    } else if (owner != Object.class) {
      visit(owner, signature);
      if (isVirtual) {
        visit(type, signature);
      }
    }
  }

  private Class<?> inHierarchy(String internalName) {
    Class<?> owner = type;
    while (owner != null && !owner.getName().equals(internalName.replace('/', '.'))) {
      owner = owner.getSuperclass();
    }
    return owner;
  }

  /** Null unless a class that is not Serializable declares the field. */
  private InstanceField superclassField(ClassFile file, int member) {
    InstanceField field = fieldOf(file, member);
    return field == null || Anatomy.isSerializable(field.declarer()) ? null : field;
  }

  /** Null for a field of another object's class. */
  private InstanceField fieldOf(ClassFile file, int member) {
    Class<?> owner = inHierarchy(file.ownerOf(member));
    for (InstanceField field : owner == null ? List.<InstanceField>of() : InstanceField.allOf(owner)) {
      if (field.name.equals(file.nameOf(member))) {
        return field;
      }
    }
    return null;
  }
}
