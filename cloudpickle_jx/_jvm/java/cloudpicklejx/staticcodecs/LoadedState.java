package cloudpicklejx.staticcodecs;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.Values;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Makes the images of a {@link StaticState} that has just been loaded.
 *
 * <p>A final field keeps the object that it has in this JVM. So the loaded object's image is to go into that one, and
 * the rest of the graph is pointed at it.
 */
final class LoadedState {
  private final StaticState state;
  /** The stored fields of the objects that loaded as this JVM's own. */
  private final Map<Object, Image> ofOwn;

  private final RecordReader reader;
  private final StaticObjects known = new StaticObjects();
  /** By loaded object: the one that is to take its image. */
  private final Map<Object, Object> targets = new IdentityHashMap<>();

  private final Set<Object> targeted = Collections.newSetFromMap(new IdentityHashMap<>());
  private Map<Object, Image> images;

  LoadedState(StaticState state, Map<Object, Image> ofOwn, RecordReader reader) {
    this.state = state;
    this.ofOwn = ofOwn;
    this.reader = reader;
  }

  void complete() {
    List<Object> roots = new ArrayList<>(state.values);
    ofOwn.values().forEach(image -> roots.addAll(Arrays.asList(image.references)));
    // A singleton that an earlier batch has loaded as this JVM's own has the stored state at this moment.
    Set<Object> singletons = Collections.newSetFromMap(new IdentityHashMap<>());
    for (Object value : state.values) {
      if (value != null && known.isSingleton(value) && Access.hook(value.getClass(), "readResolve") == null) {
        singletons.add(value);
      }
    }
    images = Reach.images(roots, each -> singletons.contains(each) || !(each instanceof Enum) && !known.includes(each));
    for (int i = 0; i < state.fields.size(); i++) {
      StaticField field = state.fields.get(i);
      if (field.isFinal && field.width == 0 && !known.isValue(state.values.get(i))) {
        pair(state.values.get(i), field.get());
      }
    }
    List<Object> loaded = reader.objects();
    Map<Object, Object> inGraph = new IdentityHashMap<>(targets);
    // Where the graph has an object as it was later, restoring turns that very object back.
    reader.shared(StaticsReader.class).changedNodes().forEach((earlierNode, node) -> {
      Object earlier = loaded.get(earlierNode);
      Object later = loaded.get(node);
      if (targets.containsKey(earlier) && later != null) {
        inGraph.put(later, targets.get(earlier));
      } else if (images.containsKey(earlier) && Image.fits(earlier, later)) {
        targets.put(earlier, later);
      }
    });
    for (Object table : Reach.tablesWithKeys(images.keySet(), targets)) {
      state.tablesToRehash.add(targets.getOrDefault(table, table));
    }
    images.forEach((object, image) -> {
      Object target = targets.getOrDefault(object, object);
      state.images.put(target, (target == object ? image : Image.ofLoaded(object)).replacing(targets));
    });
    ofOwn.forEach((own, image) -> state.images.put(own, image.replacing(targets)));
    state.values.replaceAll(value -> targets.getOrDefault(value, value));
    if (!inGraph.isEmpty()) {
      Reach.repoint(loaded, inGraph);
      loaded.replaceAll(object -> inGraph.getOrDefault(object, object));
    }
  }

  private void pair(Object loaded, Object own) {
    if (loaded == own || !images.containsKey(loaded) || !Image.fits(loaded, own) || targets.containsKey(loaded)
        || !targeted.add(own)) {
      return;
    }
    targets.put(loaded, own);
    if (isBuiltIntoCode(own)) {
      pairParts(loaded, own);
    }
  }

  /** Compiled code may have the parts of such an object built in too, so those have to stay the same objects. */
  private static boolean isBuiltIntoCode(Object object) {
    Class<?> type = object.getClass();
    return Values.of(type).isImmutableCollection || Classes.isLambda(type)
        || type.getSuperclass().getName().equals("java.lang.Record");
  }

  private void pairParts(Object loaded, Object own) {
    Object[] loadedParts = images.get(loaded).references;
    Object[] ownParts = Image.of(own).references;
    for (int i = 0; i < ownParts.length; i++) {
      if (!known.isValue(ownParts[i]) && !known.includes(ownParts[i])) {
        pair(loadedParts[i], ownParts[i]);
        if (ownParts[i] instanceof Object[] && !(own instanceof Object[])
            && targets.get(loadedParts[i]) == ownParts[i]) {
          pairParts(loadedParts[i], ownParts[i]);
        }
      }
    }
  }
}
