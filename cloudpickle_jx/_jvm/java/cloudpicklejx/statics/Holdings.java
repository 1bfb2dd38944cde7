package cloudpicklejx.statics;

import cloudpicklejx.Jdk;
import cloudpicklejx.classfile.ClassFile;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The static fields of the initialized application classes, filed by what they may hold.
 *
 * <p>Each class is looked at once, so that a dump has to look only at the fields which concern its own classes.
 */
public final class Holdings {
  /** Grows whenever classes have been added. */
  static volatile int version = 1;
  /** The classes of the objects in final fields. */
  static final Set<Class<?>> TYPES_IN_FINALS = ConcurrentHashMap.newKeySet();

  private static final InitializedClasses WATCHED = new InitializedClasses(Holdings.class.getClassLoader().getParent());
  private static final Map<String, Class<?>> BY_NAME = new ConcurrentHashMap<>();
  private static final Set<Class<?>> LITERALS_NOTED = ConcurrentHashMap.newKeySet();
  /** By {@link Holder#headings}: the fields that are not final, and the containers. */
  private static final Map<Object, List<Holder>> HOLDERS = new HashMap<>();
  /** An identity table of the objects in final fields. A dump asks about every string, so a look-up takes no lock. */
  private static volatile Entry[] finals = new Entry[1 << 12];
  private static int finalCount;

  private static final class Entry {
    final Object held;
    /** Null for a string literal. */
    final StaticField field;
    final Entry next;

    Entry(Object held, StaticField field, Entry next) {
      this.held = held;
      this.field = field;
      this.next = next;
    }
  }

  private Holdings() {}

  /** Catches up with the classes that have been initialized since the last call. */
  static synchronized void update() {
    List<Class<?>> added = WATCHED.takeNew();
    for (Class<?> owner : added) {
      BY_NAME.put(owner.getName(), owner);
      addFinalsOf(owner);
      for (StaticField field : StaticField.declaredBy(owner)) {
        Holder holder = new Holder(field);
        for (Object heading : holder.headings()) {
          HOLDERS.putIfAbsent(heading, new ArrayList<>(2));
          HOLDERS.get(heading).add(holder);
        }
      }
    }
    version += added.size();
  }

  /** The initialized application classes. */
  public static List<Class<?>> classes() {
    update();
    return new ArrayList<>(BY_NAME.values());
  }

  /** Null unless an application class of that name was initialized at the last update. It loads no class. */
  static Class<?> classNamed(String name) {
    return BY_NAME.get(name);
  }

  static void addFinalsOf(Class<?> owner) {
    for (StaticField field : StaticField.declaredBy(owner)) {
      if (field.isFinal && field.width == 0 && field.get() != null) {
        addFinal(field.get(), field);
        TYPES_IN_FINALS.add(field.get().getClass());
      }
    }
  }

  /** Has the string literals of a class and its superclasses count as constants: its code may compare them with ==. */
  public static void addLiteralsOf(Class<?> type) {
    if (type != null && !Jdk.owns(type) && !LITERALS_NOTED.contains(type)) {
      ClassFile file = ClassFile.of(type);
      for (int constant = 1; file != null && constant < file.constantCount(); constant++) {
        if (file.tag(constant) == ClassFile.STRING) {
          addFinal(file.text(constant).intern(), null);
        }
      }
      addLiteralsOf(type.getSuperclass());
      LITERALS_NOTED.add(type);
    }
  }

  private static synchronized void addFinal(Object held, StaticField field) {
    if (++finalCount > finals.length / 4) {
      Entry[] larger = new Entry[4 * finals.length];
      for (Entry first : finals) {
        for (Entry entry = first; entry != null; entry = entry.next) {
          put(entry.held, entry.field, larger);
        }
      }
      finals = larger;
    }
    put(held, field, finals);
  }

  private static void put(Object held, StaticField field, Entry[] table) {
    int bucket = System.identityHashCode(held) & table.length - 1;
    table[bucket] = new Entry(held, field, table[bucket]);
  }

  /** The final fields that hold this very object. Null if none does, and it is no string literal either. */
  public static List<StaticField> finalFieldsWith(Object object) {
    Entry[] table = finals;
    List<StaticField> fields = null;
    for (Entry entry = table[System.identityHashCode(object) & table.length - 1]; entry != null; entry = entry.next) {
      fields = fields == null && entry.held == object ? new ArrayList<>(2) : fields;
      if (entry.held == object && entry.field != null) {
        fields.add(entry.field);
      }
    }
    return fields;
  }

  static synchronized Set<Holder> holdersFor(Class<?> type) {
    Set<Holder> found = new LinkedHashSet<>(HOLDERS.getOrDefault(type, List.of()));
    for (Class<?> each : applicationTypesOf(type)) {
      found.addAll(HOLDERS.getOrDefault(each, List.of()));
    }
    found.addAll(HOLDERS.getOrDefault(type.getPackageName(), List.of()));
    return found;
  }

  /** A class and its supertypes, as far as they are the application's. */
  public static Set<Class<?>> applicationTypesOf(Class<?> type) {
    Set<Class<?>> types = new LinkedHashSet<>();
    if (type != null && !Jdk.owns(type)) {
      types.add(type);
      types.addAll(applicationTypesOf(type.getSuperclass()));
      for (Class<?> each : type.getInterfaces()) {
        types.addAll(applicationTypesOf(each));
      }
    }
    return types;
  }
}
