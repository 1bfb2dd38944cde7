package cloudpicklejx.copy;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.statics.Values;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.nio.Buffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;

/** Where a copy within one JVM can do more with the JDK's classes than a stream, which another JDK may read. */
final class JdkClasses {
  /** Beside the JDK's values, these cannot change either. */
  private static final Set<String> IMMUTABLE =
      Set.of(
          "java.lang.StackTraceElement", "sun.util.calendar.Era", "sun.util.calendar.Gregorian",
          "sun.util.calendar.JulianCalendar");

  private static final ClassValue<Markers> MARKERS =
      new ClassValue<>() {
        @Override
        protected Markers computeValue(Class<?> type) {
          return new Markers();
        }
      };

  /** The objects of one class that the JDK keeps in static final fields. Its code compares them with ==. */
  static final class Markers {
    private volatile Object[] all = {};

    boolean include(Object object) {
      for (Object marker : all) {
        if (marker == object) {
          return true;
        }
      }
      return false;
    }

    private synchronized void add(Object marker) {
      if (!include(marker)) {
        Object[] more = Arrays.copyOf(all, all.length + 1);
        more[all.length] = marker;
        all = more;
      }
    }
  }

  private JdkClasses() {}

  static boolean isImmutable(Class<?> type) {
    return Jdk.owns(type) && (IMMUTABLE.contains(type.getName()) || Values.of(type).isJdkValue);
  }

  /** Whether fields say all there is to it, though a stream refuses it or builds it anew. */
  static boolean goesByFields(Class<?> type) {
    if (WeakReference.class.isAssignableFrom(type) || SoftReference.class.isAssignableFrom(type)) {
      return true;
    }
    return Jdk.owns(type)
        && (isPartOfCollection(type) || type == Matcher.class || type.getNestHost() == ReferenceQueue.class
            || type.getName().equals("java.util.regex.IntHashSet")
            || Buffer.class.isAssignableFrom(type) && type.getName().startsWith("java.nio.Heap")
            || type.getPackageName().equals("sun.util.calendar"));
  }

  /** AWT's components and Swing's documents are tied to the JVM's toolkit, which only their hooks can do again. */
  static boolean isWidget(Class<?> type) {
    return type != null
        && (type.getName().equals("java.awt.Component") || type.getName().equals("javax.swing.text.AbstractDocument")
            || isWidget(type.getSuperclass()));
  }

  /** Nodes, views and iterators. */
  static boolean isPartOfCollection(Class<?> type) {
    Class<?> outer = type.getNestHost();
    return outer != type && Jdk.owns(type)
        && (Collection.class.isAssignableFrom(outer) || Map.class.isAssignableFrom(outer)
            || outer == Collections.class || outer.getName().equals("java.util.ImmutableCollections"));
  }

  /** All but the one in which the collector chains the references that it is working on. */
  static List<InstanceField> fieldsOf(Class<?> type) {
    List<InstanceField> fields = new ArrayList<>(InstanceField.allOf(type));
    fields.removeIf(field -> field.declarer() == Reference.class && field.name.equals("discovered"));
    return fields;
  }

  static Markers markersOf(Class<?> type) {
    return MARKERS.get(type);
  }

  /** Notes the markers that objects of this class may hold, or be. */
  static void findMarkersFor(Class<?> type) {
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      if (Jdk.owns(owner)) {
        findMarkersIn(owner);
        findMarkersIn(owner.getNestHost());
      }
    }
  }

  private static void findMarkersIn(Class<?> owner) {
    for (Field field : owner.getDeclaredFields()) {
      int modifiers = field.getModifiers();
      if (Modifier.isStatic(modifiers) && Modifier.isFinal(modifiers) && !field.getType().isPrimitive()) {
        Object marker = NamedFields.constant(owner, field.getName());
        if (marker != null && !(marker instanceof String)) {
          markersOf(marker.getClass()).add(marker);
        }
      }
    }
  }
}
