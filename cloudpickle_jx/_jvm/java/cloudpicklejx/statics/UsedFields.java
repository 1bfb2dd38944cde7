package cloudpicklejx.statics;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;

/**
 * The static fields that the code of one class and its supertypes uses, itself or through static methods. Only
 * initialized classes count, since no other has any state yet.
 */
public final class UsedFields {
  private static final ClassValue<AtomicReference<UsedFields>> BY_CLASS =
      new ClassValue<>() {
        @Override
        protected AtomicReference<UsedFields> computeValue(Class<?> type) {
          return new AtomicReference<>();
        }
      };

  public final Set<StaticField> read = new LinkedHashSet<>();
  /** The integers that its constructors count up. Those for which {@link #mayIndex} is false are its counters. */
  public final Set<StaticField> countedUp = new LinkedHashSet<>();
  /** Those that it reads and a caller can set, as far as they hold a number, a boolean or an enum. */
  public final List<StaticField> settings = new ArrayList<>();

  private final int version = Holdings.version;

  private UsedFields(Class<?> type) {
    List<Uses> methods = new ArrayList<>();
    List<Uses> constructors = new ArrayList<>();
    for (Class<?> each : Holdings.applicationTypesOf(type)) {
      for (Uses method : Uses.in(each).values()) {
        if (!method.initializes) {
          methods.add(method);
        }
        if (method.constructs) {
          constructors.add(method);
        }
      }
    }
    for (Uses method : withCalled(constructors)) {
      addFields(method.countedUp, countedUp);
    }
    for (Uses method : withCalled(methods)) {
      addFields(method.read, read);
    }
    for (StaticField field : new ArrayList<>(countedUp)) {
      if (field.count() == null) {
        countedUp.remove(field);
      }
    }
    for (StaticField field : read) {
      if (!field.isFinal && field.isComparable() && !countedUp.contains(field) && isSettable(field)) {
        settings.add(field);
      }
    }
  }

  static UsedFields of(Class<?> type) {
    AtomicReference<UsedFields> last = BY_CLASS.get(type);
    if (last.get() == null || last.get().version != Holdings.version) {
      last.set(new UsedFields(type));
    }
    return last.get();
  }

  /** The fields that a class's static initializer reads. */
  public static Set<StaticField> readByInitializer(Class<?> type) {
    Set<StaticField> fields = new HashSet<>();
    Uses initializer = Uses.in(type).get("<clinit>()V");
    for (Uses method : withCalled(initializer == null ? List.of() : List.of(initializer))) {
      addFields(method.read, fields);
    }
    return fields;
  }

  /** Whether a caller can set a field, or change what a final one holds. */
  public static boolean isSettable(StaticField field) {
    return field.isPublic || Assignments.of(field.owner).setFromArgument(field);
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

  /** A call into another jar is followed one step. What lies deeper tells how far that library has set itself up. */
  private static Collection<Uses> withCalled(List<Uses> starts) {
    Set<Uses> found = new LinkedHashSet<>(starts);
    Set<Uses> followed = new HashSet<>(starts);
    List<Uses> work = new ArrayList<>(starts);
    for (int i = 0; i < work.size(); i++) {
      for (Uses.Member call : work.get(i).called) {
        Uses method = findMethod(call);
        if (method != null) {
          found.add(method);
          if (method.owner.getProtectionDomain() == work.get(i).owner.getProtectionDomain() && followed.add(method)) {
            work.add(method);
          }
        }
      }
    }
    return found;
  }

  /** Code names an inherited member by the subclass. */
  private static Uses findMethod(Uses.Member call) {
    for (Class<?> owner : Holdings.applicationTypesOf(Holdings.classNamed(call.className))) {
      if (Uses.in(owner).containsKey(call.name)) {
        return Uses.in(owner).get(call.name);
      }
    }
    return null;
  }

  private static void addFields(List<Uses.Member> members, Set<StaticField> fields) {
    for (Uses.Member member : members) {
      for (Class<?> owner : Holdings.applicationTypesOf(Holdings.classNamed(member.className))) {
        StaticField field = StaticField.find(owner, member.name);
        if (field != null) {
          fields.add(field);
          break;
        }
      }
    }
  }
}
