package cloudpicklejx.statics;

import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.statics.Use.Kind;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * The static fields that the code of one class and its supertypes uses, itself or through static methods. Only
 * initialized classes count, since no other has any state yet.
 */
public final class UsedFields {
  private static final ClassValue<UsedFields> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected UsedFields computeValue(Class<?> type) {
          return new UsedFields(type);
        }
      };
  /** By method: what it does with the application's classes. */
  private static final ClassValue<Map<String, List<Use>>> METHODS =
      new ClassValue<>() {
        @Override
        protected Map<String, List<Use>> computeValue(Class<?> type) {
          Map<String, List<Use>> methods = new LinkedHashMap<>();
          for (Use use : Use.allIn(ClassFile.of(type))) {
            methods.putIfAbsent(use.inMethod, new ArrayList<>(2));
            if (!use.owner.startsWith("java.")) {
              methods.get(use.inMethod).add(use);
            }
          }
          return methods;
        }
      };

  public final Set<StaticField> read = new LinkedHashSet<>();
  /** The integers that its constructors count up. Those for which {@link #mayIndex} is false are its counters. */
  public final Set<StaticField> countedUp = new LinkedHashSet<>();
  /** Those that it reads and a caller can set, as far as they hold a number, a boolean or an enum. */
  public final List<StaticField> settings = new ArrayList<>();

  private final int version = Holdings.version;

  private UsedFields(Class<?> type) {
    List<Use> inConstructors = new ArrayList<>();
    List<Use> inAny = new ArrayList<>();
    for (Class<?> owner : Holdings.applicationTypesOf(type)) {
      for (Map.Entry<String, List<Use>> method : METHODS.get(owner).entrySet()) {
        if (!method.getKey().startsWith("<clinit>")) {
          inAny.addAll(method.getValue());
          inConstructors.addAll(constructs(method.getValue()) ? method.getValue() : List.of());
        }
      }
    }
    for (Use use : withCalled(inConstructors)) {
      StaticField field = use.countsUp ? fieldOf(use) : null;
      if (field != null && field.count() != null) {
        countedUp.add(field);
      }
    }
    for (Use use : withCalled(inAny)) {
      StaticField field = use.kind == Kind.READS ? fieldOf(use) : null;
      if (field != null && read.add(field) && !field.isFinal && field.spelledValue() != null
          && !countedUp.contains(field) && isSettable(field)) {
        settings.add(field);
      }
    }
  }

  /** As of the last time that a {@link StaticObjects} was made. */
  public static UsedFields of(Class<?> type) {
    if (BY_CLASS.get(type).version != Holdings.version) {
      BY_CLASS.remove(type);
    }
    return BY_CLASS.get(type);
  }

  /** Whether a class's static initializer reads one of these fields of other classes. */
  public static boolean initializerReads(Class<?> type, Set<StaticField> fields) {
    return withCalled(METHODS.get(type).getOrDefault("<clinit>()V", List.of())).stream()
        .map(use -> use.kind == Kind.READS ? fieldOf(use) : null)
        .anyMatch(field -> fields.contains(field) && field.owner != type);
  }

  public static boolean isSettable(StaticField field) {
    return Modifier.isPublic(field.modifiers) || Assignments.setFromArgument(field);
  }

  /** Whether a number's class has a static array or collection too, which the number may describe. */
  public static boolean mayIndex(StaticField number) {
    for (StaticField field : StaticField.declaredBy(number.owner)) {
      if (field.type.isArray() || Elements.isContainer(field.type)) {
        return true;
      }
    }
    return false;
  }

  /** Whether the method is a constructor, or is static and calls one of its own class's. */
  private static boolean constructs(List<Use> method) {
    for (Use use : method) {
      if (use.inMethod.startsWith("<init>")
          || use.kind == Kind.MAKES && use.owner.equals(use.inClass) && Modifier.isStatic(use.methodModifiers)) {
        return true;
      }
    }
    return false;
  }

  /**
   * Adds the uses in the static methods that are called, and in those of the caller's own class. A call into another
   * jar is followed one step: what lies deeper tells only how far that library has set itself up.
   */
  private static List<Use> withCalled(List<Use> start) {
    List<Use> followed = new ArrayList<>(start);
    List<Use> inOtherJars = new ArrayList<>();
    Set<String> seen = new HashSet<>();
    for (int i = 0; i < followed.size(); i++) {
      Use call = followed.get(i);
      boolean isKnown = call.kind == Kind.CALLS_STATIC || call.kind == Kind.CALLS && call.owner.equals(call.inClass);
      for (Class<?> owner : isKnown && !call.inMethod.isEmpty() ? possibleOwners(call) : Set.<Class<?>>of()) {
        if (METHODS.get(owner).containsKey(call.member)) {
          Class<?> caller = Holdings.classNamed(call.inClass);
          boolean isNear = caller == null || caller.getProtectionDomain() == owner.getProtectionDomain();
          if (seen.add(isNear + call.target())) {
            (isNear ? followed : inOtherJars).addAll(METHODS.get(owner).get(call.member));
          }
          break;
        }
      }
    }
    followed.addAll(inOtherJars);
    return followed;
  }

  private static StaticField fieldOf(Use use) {
    for (Class<?> owner : possibleOwners(use)) {
      if (StaticField.find(owner, use.member) != null) {
        return StaticField.find(owner, use.member);
      }
    }
    return null;
  }

  /** Code names an inherited member by the subclass. */
  private static Set<Class<?>> possibleOwners(Use use) {
    return Holdings.applicationTypesOf(Holdings.classNamed(use.owner));
  }
}
