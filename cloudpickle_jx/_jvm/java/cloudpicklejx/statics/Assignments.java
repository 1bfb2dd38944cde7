package cloudpicklejx.statics;

import static cloudpicklejx.classfile.Opcodes.ACONST_NULL;
import static cloudpicklejx.classfile.Opcodes.GETSTATIC;
import static cloudpicklejx.classfile.Opcodes.INVOKESTATIC;
import static cloudpicklejx.classfile.Opcodes.NEW;
import static cloudpicklejx.classfile.Opcodes.PUTFIELD;
import static cloudpicklejx.classfile.Opcodes.PUTSTATIC;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.classfile.ClassFile;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Where the code of a top-level class and its nested classes sets fields and makes objects.
 *
 * <p>Reflection cannot tell a lazy singleton from a field that keeps the latest instance: both are a
 * static field of the class's own type. The code can, because only a singleton's field is set once.
 */
public final class Assignments {
  private static final ClassValue<Assignments> BY_TOP_LEVEL_CLASS =
      new ClassValue<>() {
        @Override
        protected Assignments computeValue(Class<?> type) {
          return new Assignments(type);
        }
      };

  /** By what an instruction makes, sets or calls: a class, or a class, a dot and a member. */
  private final Map<String, List<Site>> sites = new HashMap<>();

  private final Set<String> classNames = new HashSet<>();
  // Each of these holds static fields. The methods that use them say what they mean.
  private final Set<String> cleared = new HashSet<>();
  private final Set<String> setFromArgument = new HashSet<>();
  private final Set<String> filledFromArgument = new HashSet<>();
  /** Each is followed by the descriptor of the type that it interns. */
  private final Set<String> pools = new HashSet<>();

  /** One instruction. */
  private static final class Site {
    String owner;
    String signature;
    int modifiers;
    /** The static fields that are known to be null when it runs. */
    final Set<String> nullFields = new HashSet<>(0);
  }

  private Assignments(Class<?> top) {
    read(internalName(top), internalName(top) + "$", top.getClassLoader());
  }

  public static Assignments of(Class<?> type) {
    return BY_TOP_LEVEL_CLASS.get(Classes.topLevel(type));
  }

  /** Whether objects of a class are made only as a class is initialized or a null field is filled. */
  boolean makeOnlyOnce(Class<?> type) {
    return allRunOnce(internalName(type), null, new HashSet<>());
  }

  /** Whether a field is set only as a class is initialized, or when the field is null. */
  boolean setOnlyOnce(StaticField field) {
    return allRunOnce(key(field), key(field), new HashSet<>());
  }

  /** Whether a method other than an initializer sets the field to null. */
  boolean clear(StaticField field) {
    return cleared.contains(key(field));
  }

  boolean setLazily(StaticField field) {
    return !areAllIn(key(field), "<clinit>");
  }

  /** Whether a public static method stores its argument in the field. */
  boolean setFromArgument(StaticField field) {
    return setFromArgument.contains(key(field));
  }

  /** Whether a public static method hands its argument to the field's object and returns nothing, as in put(k, v). */
  public boolean fillFromArgument(StaticField container) {
    return filledFromArgument.contains(key(container));
  }

  /** Whether a static method looks an object of this class up in the field's map, and adds it if it is absent. */
  public boolean intern(StaticField map, Class<?> type) {
    return pools.contains(key(map) + "L" + internalName(type) + ";");
  }

  public boolean setOnlyInConstructors(InstanceField field) {
    return sites.containsKey(key(field)) && areAllIn(key(field), "<init>");
  }

  /** Constructors may set it too. */
  boolean setOnlyInHashCode(InstanceField field) {
    return !areAllIn(key(field), "<init>") && areAllIn(key(field), "<init>", "hashCode()");
  }

  /** The name of a static method of the field's class that fills the field and takes no argument, or null. */
  String accessorOf(StaticField field) {
    for (Site site : sites.getOrDefault(key(field), List.of())) {
      if (site.nullFields.contains(key(field)) && site.owner.equals(internalName(field.owner))
          && site.signature.contains("()")) {
        return site.signature.substring(0, site.signature.indexOf('('));
      }
    }
    return null;
  }

  private boolean areAllIn(String target, String... signatureStarts) {
    for (Site site : sites.getOrDefault(target, List.of())) {
      boolean isIn = false;
      for (String start : signatureStarts) {
        isIn |= site.signature.startsWith(start);
      }
      if (!isIn) {
        return false;
      }
    }
    return true;
  }

  /** A private method runs once if all the calls of it do. {@code asked} stops at one that calls itself. */
  private boolean allRunOnce(String target, String nullField, Set<String> asked) {
    if (!sites.containsKey(target) || !asked.add(target)) {
      return false;
    }
    for (Site site : sites.get(target)) {
      boolean runsOnce = site.signature.startsWith("<clinit>")
          || (nullField == null ? !site.nullFields.isEmpty() : site.nullFields.contains(nullField))
          || Modifier.isPrivate(site.modifiers) && allRunOnce(site.owner + "." + site.signature, nullField, asked);
      if (!runsOnce) {
        return false;
      }
    }
    return asked.remove(target);
  }

  private void read(String name, String nestedPrefix, ClassLoader loader) {
    ClassFile file = classNames.add(name) ? ClassFile.find(name, loader) : null;
    if (file == null) {
      return;
    }
    for (String signature : file.methodSignatures()) {
      if (file.hasCode(signature)) {
        readMethod(file, signature);
      }
    }
    for (int constant = 1; constant < file.constantCount(); constant++) {
      if (file.tag(constant) == ClassFile.CLASS && file.text(constant).startsWith(nestedPrefix)) {
        read(file.text(constant), nestedPrefix, loader);
      } else if (file.tag(constant) == ClassFile.METHOD_HANDLE
          && file.tag(file.second(constant)) != ClassFile.FIELD_REF) {
        // A method reference may be called at any time.
        int member = file.second(constant);
        addSite(file.nameOf(member).equals("<init>") ? file.ownerOf(member) : methodKey(file, member), file, "", 0);
      }
    }
  }

  private void readMethod(ClassFile file, String signature) {
    Code code = new Code(file, signature);
    int modifiers = file.modifiers(signature);
    Site[] byInstruction = new Site[code.size()];
    for (int i = 0; i < code.size(); i++) {
      int opcode = code.opcode(i);
      String target = null;
      if (opcode == NEW) {
        target = file.text(code.constant(i));
      } else if (opcode == PUTFIELD || opcode == PUTSTATIC && code.opcode(i - 1) != ACONST_NULL) {
        target = fieldKey(file, code.constant(i));
      } else if (opcode == PUTSTATIC && !signature.startsWith("<clinit>")) {
        cleared.add(fieldKey(file, code.constant(i)));
      } else if (code.isCall(i)) {
        target = methodKey(file, code.constant(i));
      }
      byInstruction[i] = target == null ? null : addSite(target, file, signature, modifiers);
    }
    // An instance method that fills a null field keeps track of its own object.
    if (Modifier.isStatic(modifiers)) {
      noteNullFields(file, code, byInstruction);
    }
    if (Modifier.isStatic(modifiers) && !signature.contains("()")) {
      noteArguments(file, code, signature, Modifier.isPublic(modifiers));
    }
  }

  private static void noteNullFields(ClassFile file, Code code, Site[] byInstruction) {
    for (int i = 0; i < code.size(); i++) {
      int[] range = code.opcode(i) == GETSTATIC ? code.rangeWhileNull(i) : new int[2];
      boolean makesObject = false;
      for (int at = range[0]; at < range[1]; at++) {
        makesObject |= code.opcode(at) == NEW || code.opcode(at) == INVOKESTATIC;
      }
      for (int at = range[0]; makesObject && at < range[1]; at++) {
        if (byInstruction[at] != null) {
          byInstruction[at].nullFields.add(fieldKey(file, code.constant(i)));
        }
      }
    }
  }

  private void noteArguments(ClassFile file, Code code, String signature, boolean isPublic) {
    Set<String> read = new HashSet<>();
    Set<String> called = new HashSet<>();
    for (int i = 0; i < code.size(); i++) {
      if (code.opcode(i) == PUTSTATIC && isPublic && code.usesArgument(i)) {
        setFromArgument.add(fieldKey(file, code.constant(i)));
      } else if (code.opcode(i) == GETSTATIC) {
        read.add(fieldKey(file, code.constant(i)));
      } else if (code.isCall(i)) {
        called.add(file.nameOf(code.constant(i)));
      }
    }
    String result = signature.substring(signature.indexOf(')') + 1);
    if (isPublic && result.equals("V")) {
      filledFromArgument.addAll(read);
    }
    boolean addsIfAbsent = called.contains("computeIfAbsent") || called.contains("putIfAbsent")
        || called.contains("get") && called.contains("put");
    for (String field : addsIfAbsent ? read : Set.<String>of()) {
      pools.add(field + result);
    }
  }

  private Site addSite(String target, ClassFile file, String signature, int modifiers) {
    Site site = new Site();
    site.owner = file.name;
    site.signature = signature;
    site.modifiers = modifiers;
    if (!sites.containsKey(target)) {
      sites.put(target, new ArrayList<>(2));
    }
    sites.get(target).add(site);
    return site;
  }

  private static String internalName(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  private static String key(StaticField field) {
    return internalName(field.owner) + "." + field.name;
  }

  private static String key(InstanceField field) {
    return internalName(field.declarer()) + "." + field.name;
  }

  private static String fieldKey(ClassFile file, int member) {
    return file.ownerOf(member) + "." + file.nameOf(member);
  }

  private static String methodKey(ClassFile file, int member) {
    return fieldKey(file, member) + file.descriptorOf(member);
  }
}
