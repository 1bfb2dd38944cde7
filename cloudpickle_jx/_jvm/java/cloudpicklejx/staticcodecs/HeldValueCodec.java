package cloudpicklejx.staticcodecs;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.LateCodec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.statics.Assignments;
import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.Place;
import cloudpicklejx.statics.Singletons;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.Values;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Map;

/**
 * An immutable element of a static container, or a value in a static field that may differ between JVMs.
 *
 * <p>The loader's container may have been filled in another order, or not at all. So the record holds
 * a copy of the value, and the loader's own object is used only if it is like that copy.
 */
final class HeldValueCodec extends LateCodec {
  static final Codec INSTANCE = new HeldValueCodec();

  // The kinds of step from a container to what it holds.
  private static final int INDEX = 0;
  private static final int KEY = 1;
  private static final int OWN_KEY = 2;
  /** A key that must not travel. A few bits of its hash choose among elements that are alike. */
  private static final int HIDDEN_KEY = 3;
  private static final int MEMBER = 4;
  /** From an enum constant or a singleton to what it holds. */
  private static final int FIELD = 5;

  /** Loads on several threads may search and add to one container. Only keys' hashCode and equals run under it. */
  private static final Object CONTAINERS = new Object();

  private HeldValueCodec() {
    super("#held-value");
  }

  @Override
  public void write(Object object, RecordWriter out) {
    StaticObjects known = out.shared(StaticsWriter.class).known;
    Place place = known.placeOf(object);
    out.writeReference(Images.twinOf(object));
    if (Jdk.owns(object.getClass())) {
      // Data of the JDK's alone has to load without the class that happens to hold it.
      out.data.writeString(place.field.owner.getName());
    } else {
      out.writeClass(place.field.owner);
    }
    out.data.writeString(place.field.name);
    Deque<Place.Step> steps = new ArrayDeque<>(4);
    for (Place.Step step = place.step; step != null; step = step.outer) {
      steps.push(step);
    }
    out.data.writeCount(place.mayHaveDouble ? 1 : 0);
    out.data.writeCount(steps.size());
    for (Place.Step step : steps) {
      int kind = kindOf(step, object, known);
      out.data.writeCount(kind);
      out.data.writeCount(kind == INDEX ? step.index : kind == HIDDEN_KEY ? hint(step.key) : 0);
      if (kind == KEY) {
        out.writeReference(step.key);
      } else if (kind == FIELD) {
        out.data.writeString(((InstanceField) step.key).name);
      }
    }
  }

  private static int kindOf(Place.Step step, Object element, StaticObjects known) {
    if (step.key == null) {
      return step.index < 0 ? MEMBER : INDEX;
    }
    if (step.key instanceof InstanceField) {
      return FIELD;
    }
    return step.key == element ? OWN_KEY : mayTravel(step.key, element, known, 0) ? KEY : HIDDEN_KEY;
  }

  /** A key is static text, which may be a secret, unless the element itself has that text. */
  private static boolean mayTravel(Object key, Object element, StaticObjects known, int depth) {
    if (key instanceof String) {
      Object[] own = Values.partsOf(element);
      return own != null && Arrays.asList(own).contains(key);
    }
    if (key == null || Values.isScalar(key.getClass())) {
      return !(key instanceof Class);
    }
    // A key that is an element itself could lead back here before either exists.
    Object[] parts =
        depth < 4 && known.isValue(key) && !known.includes(key) && !Reach.isRefused(key.getClass())
            ? Values.partsOf(key) : null;
    return parts != null && Arrays.stream(parts).allMatch(part -> mayTravel(part, element, known, depth + 1));
  }

  private static int hint(Object key) {
    Object name = key instanceof Class ? ((Class<?>) key).getName() : key;
    return name instanceof String ? name.hashCode() & 0xFFF : 0;
  }

  @Override
  public Object finish(Object shell, RecordReader in) {
    Object copy = in.take();
    StaticsReader statics = in.shared(StaticsReader.class);
    StaticField field = statics.findField(in);
    if (field == null || field.width != 0) {
      return copy;
    }
    boolean hasDouble = in.readCount() != 0;
    Object held = field.get();
    boolean isInConstant = false;
    for (int left = in.readCount(); left > 0; left--) {
      int kind = in.readCount();
      int number = in.readCount();
      Object key = kind == KEY ? in.take() : kind == OWN_KEY ? copy : null;
      if (kind == FIELD) {
        isInConstant = true;
        // The program is going to compare the value with the one in its singleton.
        SingletonCodec.make(field, statics);
        held = partOf(field.get(), in.readString());
        continue;
      }
      Object container = held != null && Elements.areReadable(held) ? held : null;
      synchronized (CONTAINERS) {
        held = follow(container, kind, number, key, left == 1 ? copy : null);
        if (left == 1 && container != null && !Likeness.areAlike(held, copy)) {
          LoadersElements elements = statics.elements.computeIfAbsent(container, LoadersElements::new);
          // Where the writer had two alike, the one that the loader has in another place is the other.
          boolean isKnownAbsent = held == null && kind == KEY || hasDouble && kind != MEMBER;
          Object elsewhere = isKnownAbsent ? null : elements.claimAlike(copy);
          if (elsewhere == null && held == null && !isInConstant && takes(elements, field, copy.getClass(), in)) {
            elements.add(copy, kind == INDEX ? number : -1, key);
            if (kind == HIDDEN_KEY && !in.isOlderThan(3)) {
              statics.warn(field, "is an intern pool that lacks a loaded object. Its key is text that the object does"
                  + " not hold, and so stays behind");
            }
          }
          return elsewhere == null ? copy : elsewhere;
        }
      }
    }
    return Likeness.areAlike(held, copy) ? held : copy;
  }

  /** Whether the load adds to a container. It does to an intern pool, which gives out one object for each value. */
  private static boolean takes(LoadersElements elements, StaticField field, Class<?> type, RecordReader in) {
    StaticsReader statics = in.shared(StaticsReader.class);
    if (elements.takesElements == null) {
      elements.takesElements = Classes.topLevel(field.owner) == Classes.topLevel(type) && Singletons.isClosed(type)
          || !Jdk.owns(type) && Assignments.intern(field, type) || in.isOlderThan(3) && statics.isNew(field.owner);
    }
    return elements.takesElements && !statics.isTaken(field);
  }

  /** Null if the holder is, or has no such field. */
  private static Object partOf(Object holder, String name) {
    for (InstanceField field : holder == null ? new InstanceField[0] : Values.of(holder.getClass()).fields) {
      if (field.width == 0 && field.name.equals(name)) {
        return field.get(holder);
      }
    }
    return null;
  }

  /** What the container has at one step, or null. {@code copy} is null unless the step is the last. */
  private static Object follow(Object container, int kind, int number, Object key, Object copy) {
    if (container != null && kind == INDEX) {
      return Elements.at(container, number);
    }
    if (!(container instanceof Map) || kind == INDEX || kind == MEMBER) {
      return null;
    }
    if (kind != HIDDEN_KEY) {
      return ((Map<?, ?>) container).get(key);
    }
    // A large map's elements are found by their hash instead.
    if (copy == null || ((Map<?, ?>) container).size() <= 256) {
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) container).entrySet()) {
        if (hint(entry.getKey()) == number && (copy == null || Likeness.areAlike(entry.getValue(), copy))) {
          return entry.getValue();
        }
      }
    }
    return null;
  }
}
