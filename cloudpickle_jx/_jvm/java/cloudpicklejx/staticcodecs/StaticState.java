package cloudpicklejx.staticcodecs;

import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What some static fields held at one moment, and the {@link Images} of the objects that they led to.
 *
 * <p>Restoring puts each image back into its own object. So no final field has to change, and whatever else holds one
 * of those objects goes on sharing it.
 */
public final class StaticState {
  /** Each field is followed by its {@link Scope#partsOf} and its {@link Scope#finalValuesOf}. */
  final Map<StaticField, Object> values = new LinkedHashMap<>();
  final Map<Object, Object> images = new IdentityHashMap<>();
  /** The maps whose images have keys in the buckets of other objects. */
  private final List<Object> tablesToRehash = new ArrayList<>();
  /** For a loaded state that {@link #complete} has yet to join to this JVM. */
  RecordReader load;

  /** Of these fields as they are now. */
  public static StaticState take(StaticField[] fields) {
    StaticState state = new StaticState();
    StaticObjects known = new StaticObjects();
    for (StaticField field : fields) {
      state.values.put(field, field.get());
      Scope.partsOf(field, known).forEach(part -> state.values.put(part, part.get()));
      Scope.finalValuesOf(field, known).forEach(part -> state.values.put(part, part.get()));
    }
    state.images.putAll(state.imagesNow(known));
    return state;
  }

  public StaticField[] fields() {
    return values.keySet().stream().filter(field -> !field.name.contains(".")).toArray(StaticField[]::new);
  }

  /** A singleton counts only where one of the fields holds it. */
  private Map<Object, Object> imagesNow(StaticObjects known) {
    Set<Object> singletons = Collections.newSetFromMap(new IdentityHashMap<>());
    values.values().stream().filter(each -> known.isSingleton(each) && !Scope.resolvesWithoutState(each))
        .forEach(singletons::add);
    return Reach.images(values.values(), each -> singletons.contains(each) || !known.includes(each));
  }

  /**
   * Makes the images of a state that has just been loaded. Where a field keeps its object, the loaded object's image is
   * to go into that one, and the rest of the graph is pointed at it.
   */
  synchronized void complete() {
    if (load == null) {
      return;
    }
    List<Object> loaded = load.objects();
    StaticsReader statics = load.shared(StaticsReader.class);
    load = null;
    StaticObjects known = new StaticObjects();
    Map<Object, Object> loadedImages = imagesNow(known);
    Map<Object, Object> targets = new IdentityHashMap<>();
    values.forEach((field, value) -> {
      if (loadedImages.containsKey(value) && value != field.get() && statics.keepsItsObject(field) && !known.isValue(value)) {
        known.pairFixedParts(value, field.get(), targets);
      }
    });
    Map<Object, Object> inGraph = new IdentityHashMap<>(targets);
    // Where the graph has an object as it was later, restoring turns that very object back.
    statics.laterNodes.forEach((earlierNode, laterNode) -> {
      Object earlier = loaded.get(earlierNode);
      Object later = loaded.get(laterNode);
      if (later != null && targets.containsKey(earlier)) {
        inGraph.put(later, targets.get(earlier));
      } else if (loadedImages.containsKey(earlier) && StaticObjects.fit(earlier, later)) {
        targets.put(earlier, later);
      }
    });
    Reach.tablesWithKeys(loadedImages.keySet(), targets).forEach(each -> tablesToRehash.add(targets.getOrDefault(each, each)));
    loadedImages.forEach((object, image) -> {
      Object target = targets.getOrDefault(object, object);
      images.put(target, Images.completedFrom(Images.replacing(image, targets), target));
    });
    values.replaceAll((field, value) -> targets.getOrDefault(value, value));
    if (!inGraph.isEmpty()) {
      Reach.repoint(loaded, inGraph);
    }
  }

  /** The final fields that have other values here. With {@code withState}, those that hold objects which can change. */
  public String[] finalsThatDiffer(boolean withState) {
    complete();
    StaticObjects known = new StaticObjects();
    return values.keySet().stream()
        .filter(field -> differs(field) && (images.containsKey(values.get(field)) && !known.isValue(values.get(field))) == withState)
        .map(StaticField::toString).toArray(String[]::new);
  }

  /** @param isNewJvm whether nothing has run yet, so that no compiled code has a final field's value built in */
  public void restore(boolean isNewJvm) {
    complete();
    images.forEach((object, image) -> Images.putInto(image, object));
    tablesToRehash.forEach(Reach::rehash);
    values.forEach((field, value) -> {
      // A number in a constant may be a hash that is right only in this JVM.
      boolean mayChangeFinal = isNewJvm && (!field.name.contains(".") || images.containsKey(value));
      if (!field.isFinal || mayChangeFinal && differs(field)) {
        field.set(value);
      }
    });
  }

  private boolean differs(StaticField field) {
    return field.isFinal && !Likeness.areAlike(field.get(), values.get(field));
  }
}
