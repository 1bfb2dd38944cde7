package cloudpicklejx.staticcodecs;

import cloudpicklejx.statics.Place;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What some static fields held at one moment, and an {@link Image} of each object that they led to.
 *
 * <p>Restoring puts each image back into its own object. So no final field has to change, and whatever else holds one
 * of those objects goes on sharing it.
 */
public final class StaticState {
  /** The classes and packages that the user named. */
  final Scope scope;

  final List<StaticField> fields = new ArrayList<>();
  /** By position in {@link #fields}: the object, or a primitive's bits as a Long. */
  final List<Object> values = new ArrayList<>();

  final Map<Object, Image> images = new IdentityHashMap<>();
  /** The maps whose images have keys in the buckets of other objects. */
  final List<Object> tablesToRehash = new ArrayList<>();
  /** What is left to do for a loaded state, until the objects of its load are complete. */
  Runnable completion;

  StaticState(Scope scope) {
    this.scope = scope;
  }

  /** Of these fields as they are now. */
  public static StaticState take(Scope scope, StaticField[] fields) {
    StaticState state = new StaticState(scope);
    for (StaticField field : fields) {
      state.fields.add(field);
      state.values.add(field.width == 0 ? field.get() : (Object) field.bits());
    }
    state.images.putAll(state.imagesNow());
    return state;
  }

  public List<StaticField> fields() {
    return Collections.unmodifiableList(fields);
  }

  /** A constant or a singleton counts only where it is at home in one of the fields. */
  Map<Object, Image> imagesNow() {
    StaticObjects known = new StaticObjects();
    Set<Object> atHome = Collections.newSetFromMap(new IdentityHashMap<>());
    for (int i = 0; i < fields.size(); i++) {
      if (isAtHome(values.get(i), fields.get(i), known)) {
        atHome.add(values.get(i));
      }
    }
    return Reach.images(values, object -> atHome.contains(object)
        || !(object instanceof Enum) && !known.includes(object));
  }

  private static boolean isAtHome(Object object, StaticField field, StaticObjects known) {
    if (object instanceof Enum) {
      return ((Enum<?>) object).getDeclaringClass() == field.owner;
    }
    Place place = object != null && known.includes(object) ? known.placeOf(object) : null;
    return place != null
        && (place.kind == Place.Kind.SINGLETON || place.kind == Place.Kind.CONSTANT && field.isFinal);
  }

  synchronized void complete() {
    if (completion != null) {
      Runnable last = completion;
      completion = null;
      last.run();
    }
  }

  /** The final fields whose objects here cannot take their state, being of another class or length. */
  public String[] misfits() {
    complete();
    List<String> found = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      if (finalDiffers(i) && images.containsKey(values.get(i)) && !new StaticObjects().isValue(values.get(i))) {
        found.add(fields.get(i).toString());
      }
    }
    return found.toArray(new String[0]);
  }

  /**
   * Returns what it could not put in place, in words for the user.
   *
   * @param isNewJvm whether nothing has run yet, so that no compiled code has a final field's value built in
   */
  public String[] restore(boolean isNewJvm) {
    complete();
    List<String> faults = new ArrayList<>();
    images.forEach((object, image) -> image.putInto(object));
    tablesToRehash.forEach(Reach::rehash);
    for (int i = 0; i < fields.size(); i++) {
      StaticField field = fields.get(i);
      boolean differs = finalDiffers(i);
      if (differs && !isNewJvm) {
        faults.add(field + " is final, and keeps the other value that it got as this JVM initialized its class");
      } else if ((differs || !field.isFinal) && field.width == 0) {
        field.set(values.get(i));
      } else if (differs || !field.isFinal) {
        field.setBits((Long) values.get(i));
      }
    }
    Set<StaticField> restored = new HashSet<>(fields);
    StaticObjects known = new StaticObjects();
    for (StaticField field : scope.fields()) {
      if (!restored.contains(field) && Scope.canChange(field, known)) {
        faults.add(field + " is left as it is, because its class was not yet in use, or lacked it, when the state was"
            + " taken. Name that class itself in " + StaticsReader.cureFor(field.owner));
      }
    }
    return faults.toArray(new String[0]);
  }

  private boolean finalDiffers(int position) {
    StaticField field = fields.get(position);
    Object value = values.get(position);
    return field.isFinal && (field.width != 0 ? !value.equals(field.bits()) : !Likeness.areAlike(field.get(), value));
  }
}
