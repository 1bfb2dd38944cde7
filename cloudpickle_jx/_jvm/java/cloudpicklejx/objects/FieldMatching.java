package cloudpicklejx.objects;

import cloudpicklejx.ClassChanges;
import cloudpicklejx.Jdk;
import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.Migration;
import cloudpicklejx.access.WidenedField;
import cloudpicklejx.codec.Fields;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Matches the fields that a stream has of one class to the fields that the class has today.
 *
 * <p>They match by name, or as migrate says. A number may have become wider, and a field may have moved to another
 * class of the hierarchy. Every other difference is collected, so that one error can list them all.
 */
final class FieldMatching {
  final ClassChanges changes = new ClassChanges();
  private final Class<?> type;
  private final Set<String> storedNames = new HashSet<>();
  /** These sets hold what {@link #key} makes. */
  private final Set<String> stored = new HashSet<>();
  private final Set<String> matched = new HashSet<>();
  private final Set<String> required = new HashSet<>();

  FieldMatching(Class<?> type) {
    this.type = type;
  }

  /** Called for all that the stream has, before any is matched. */
  void noteStored(String ownerName, Fields fields) {
    for (InstanceField field : fields.all) {
      storedNames.add(field.name);
      stored.add(ownerName + "#" + field.name);
    }
  }

  /** These fields of today's class may not be left at zero. */
  void require(Fields declared) {
    for (InstanceField field : declared.all) {
      if (field.isBound()) {
        required.add(key(field));
      }
    }
  }

  /**
   * Today's fields in the stream's order. One whose value goes unused is unbound.
   *
   * @param owner the class that declared the stored fields, or today's class if that one has left the hierarchy
   * @param mayDrop whether a value may go unused though migrate has not said so
   */
  Fields match(Class<?> owner, Fields declared, Fields storedFields, boolean mayDrop) {
    List<InstanceField> fields = new ArrayList<>();
    for (InstanceField was : storedFields.all) {
      String name = presentName(was.name, declared.named(was.name) == null ? Object.class : owner);
      InstanceField now = declared.named(name) != null || Jdk.owns(owner) ? declared.named(name) : moved(name);
      now = now == null || now.isBound() && matched.contains(key(now)) ? null : now;
      InstanceField reader = now == null ? null : reading(now, Migration.presentName(was.typeName));
      // A field that is stored as it is today belongs to a stream from after the change.
      boolean isDropped = (reader == null || reader instanceof WidenedField)
          && find(Object.class, each -> each.dropped.contains(was.name)) != null;
      reader = isDropped ? null : reader;
      if (now != null && now.isBound()) {
        (isDropped ? required : matched).add(key(now));
      }
      if (reader == null && !isDropped && now != null && name.equals(was.name)) {
        changes.retyped(owner, name, was.typeName, now.typeName);
      } else if (reader == null && !isDropped && now != null) {
        throw LoadFailure.changed(
            owner, "its field " + was.name + " was " + was.typeName + ", and " + name + " is " + now.typeName);
      } else if (reader == null && !isDropped && !mayDrop) {
        changes.gone(owner, was.name);
      }
      fields.add(reader != null ? reader : was);
    }
    return new Fields(fields);
  }

  /** A stream that has the new name as well was written after the renaming, and its old name is another field's. */
  private String presentName(String name, Class<?> top) {
    Migration migration = find(top, each -> each.renamed.containsKey(name));
    String present = migration == null ? name : migration.renamed.get(name);
    boolean isFree = migration == null || !storedNames.contains(present)
        || migration.renamed.containsKey(present) && !presentName(present, top).equals(present);
    return isFree ? present : name;
  }

  private InstanceField moved(String name) {
    for (InstanceField field : InstanceField.allOf(type)) {
      if (field.name.equals(name) && !stored.contains(key(field)) && !Jdk.owns(field.declarer())) {
        return field;
      }
    }
    return null;
  }

  /** The field as it takes a value of the stored type, or null if it cannot. */
  private static InstanceField reading(InstanceField now, String storedType) {
    if (now.typeName.equals(storedType)) {
      return now;
    }
    InstanceField widened = WidenedField.of(now, storedType);
    if (widened != null || now.width != 0 || InstanceField.widthOf(storedType) != 0) {
      return widened;
    }
    // Where the types leave it open, the object that is loaded for the field decides.
    Class<?> was = Classes.lookUp(storedType);
    boolean mayFit = was == null || !now.isBound() || was.isInterface() || now.type().isInterface()
        || was.isAssignableFrom(now.type()) || now.type().isAssignableFrom(was);
    return mayFit ? now : null;
  }

  /** What migrate gives to the fields that the stream lacks. Throws if any change is left unexplained. */
  AddedFields finish() {
    AddedFields added = new AddedFields();
    // A Serializable class may gain fields. But beside another change, a new field may be an old one's new name.
    boolean listsAll = !changes.isEmpty();
    for (InstanceField field : InstanceField.allOf(type)) {
      if (matched.contains(key(field))) {
        continue;
      }
      Migration source = find(field.declarer(), each -> each.added.containsKey(field.name));
      if (source != null) {
        added.sources.put(field, source);
      } else if (required.contains(key(field)) || listsAll && !field.isTransient() && !Jdk.owns(field.declarer())) {
        changes.isNew(field.declarer(), field.name, field.typeName);
      }
    }
    if (!changes.isEmpty()) {
      throw LoadFailure.of(changes);
    }
    return added;
  }

  /** Whether migrate has been called for this class of the hierarchy, or for one below it. */
  boolean isMigrated(Class<?> owner) {
    return find(owner, each -> true) != null;
  }

  /** The first migration that applies, from today's class up to {@code top}. */
  private Migration find(Class<?> top, Predicate<Migration> applies) {
    for (Class<?> owner = type; owner != null && top.isAssignableFrom(owner); owner = owner.getSuperclass()) {
      Migration migration = Migration.of(owner);
      if (migration != null && applies.test(migration)) {
        return migration;
      }
    }
    return null;
  }

  private static String key(InstanceField field) {
    return field.declarer().getName() + "#" + field.name;
  }
}
