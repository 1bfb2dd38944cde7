package cloudpicklejx.statics;

import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.statics.Use.Kind;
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
        protected Assignments computeValue(Class<?> top) {
          Assignments found = new Assignments();
          found.read(top.getName().replace('.', '/'), top, new HashSet<>());
          return found;
        }
      };

  private final Map<String, List<Use>> byTarget = new HashMap<>();

  private static Assignments of(Class<?> type) {
    return BY_TOP_LEVEL_CLASS.get(Classes.topLevel(type));
  }

  private void read(String name, Class<?> top, Set<String> seen) {
    ClassFile file = seen.add(name) ? ClassFile.find(name, top.getClassLoader()) : null;
    for (Use use : Use.allIn(file)) {
      byTarget.putIfAbsent(use.target(), new ArrayList<>(2));
      byTarget.get(use.target()).add(use);
    }
    for (int constant = 1; file != null && constant < file.constantCount(); constant++) {
      if (file.tag(constant) == ClassFile.CLASS && file.text(constant).replace('/', '.').startsWith(top.getName() + "$")) {
        read(file.text(constant), top, seen);
      }
    }
  }

  private static List<Use> uses(Kind kind, Class<?> owner, String member) {
    List<Use> found = new ArrayList<>();
    for (Use use : of(owner).byTarget.getOrDefault(owner.getName() + "." + member, List.of())) {
      if (use.kind == kind) {
        found.add(use);
      }
    }
    return found;
  }

  /** Whether a class's own code makes objects of it only as a class is initialized or a null field is filled. */
  static boolean makeOnlyOnce(Class<?> type) {
    return of(type).allRunOnce(uses(Kind.MAKES, type, ""), null, new HashSet<>());
  }

  /** Whether a field is set only as a class is initialized, or when the field is null. */
  static boolean setOnlyOnce(StaticField field) {
    return of(field.owner).allRunOnce(uses(Kind.SETS, field.owner, field.name), field.toString(), new HashSet<>());
  }

  /** A private method runs once if all the calls of it do. {@code callers} ends the search at one that calls itself. */
  private boolean allRunOnce(List<Use> uses, String nullField, Set<String> callers) {
    for (Use use : uses) {
      if (use.inMethod.startsWith("<clinit>") || use.whileNull != null && (nullField == null || nullField.equals(use.whileNull))) {
        continue;
      }
      String method = use.inClass + "." + use.inMethod;
      if (!Modifier.isPrivate(use.methodModifiers) || !callers.add(method)
          || !allRunOnce(byTarget.getOrDefault(method, List.of()), nullField, callers)) {
        return false;
      }
      callers.remove(method);
    }
    return !uses.isEmpty();
  }

  static boolean setAfterInitializer(StaticField field) {
    return !areAllIn(uses(Kind.SETS, field.owner, field.name), "<clinit>");
  }

  static boolean clearAfterInitializer(StaticField field) {
    return !areAllIn(uses(Kind.CLEARS, field.owner, field.name), "<clinit>");
  }

  public static boolean setOnlyInConstructors(InstanceField field) {
    List<Use> stores = uses(Kind.SETS, field.declarer(), field.name);
    return !stores.isEmpty() && areAllIn(stores, "<init>");
  }

  /** Constructors may set it too. */
  static boolean setOnlyInHashCode(InstanceField field) {
    List<Use> stores = uses(Kind.SETS, field.declarer(), field.name);
    return !areAllIn(stores, "<init>") && areAllIn(stores, "<init>", "hashCode()");
  }

  private static boolean areAllIn(List<Use> uses, String... methodStarts) {
    int count = 0;
    for (Use use : uses) {
      for (String start : methodStarts) {
        count += use.inMethod.startsWith(start) ? 1 : 0;
      }
    }
    return count == uses.size();
  }

  /** The name of a static method of the field's class that fills the field and takes no argument, or null. */
  static String accessorOf(StaticField field) {
    for (Use use : uses(Kind.SETS, field.owner, field.name)) {
      if (field.toString().equals(use.whileNull) && use.inClass.equals(use.owner) && use.inMethod.contains("()")) {
        return use.inMethod.substring(0, use.inMethod.indexOf('('));
      }
    }
    return null;
  }

  /** Whether a public static method stores its argument in the field. */
  static boolean setFromArgument(StaticField field) {
    for (Use use : uses(Kind.SETS, field.owner, field.name)) {
      if (use.storesArgument && Modifier.isPublic(use.methodModifiers)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a public static method takes arguments, reads the field and returns nothing, as one that calls put does. */
  public static boolean fillFromArgument(StaticField container) {
    return uses(Kind.READS, container.owner, container.name).stream().anyMatch(
        use -> takesAndReturns(use, "V") && Modifier.isPublic(use.methodModifiers));
  }

  /** Whether a static method looks an object of this class up in the field's map, and adds it if it is absent. */
  public static boolean intern(StaticField map, Class<?> type) {
    return uses(Kind.READS, map.owner, map.name).stream().anyMatch(
        use -> takesAndReturns(use, "L" + type.getName().replace('.', '/') + ";") && of(map.owner).addsIfAbsent(use));
  }

  private static boolean takesAndReturns(Use use, String result) {
    return Modifier.isStatic(use.methodModifiers) && use.inMethod.endsWith(")" + result) && !use.inMethod.contains("()");
  }

  private boolean addsIfAbsent(Use inMethod) {
    Set<String> called = new HashSet<>();
    byTarget.values().stream().flatMap(List::stream)
        .filter(use -> use.kind == Kind.CALLS && use.inClass.equals(inMethod.inClass) && use.inMethod.equals(inMethod.inMethod))
        .forEach(use -> called.add(use.member.replaceFirst("\\(.*", "")));
    return called.contains("computeIfAbsent") || called.contains("putIfAbsent") || called.containsAll(Set.of("get", "put"));
  }
}
