package cloudpicklejx.copy;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.objects.Fields;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.Date;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.Stack;
import java.util.TreeMap;
import java.util.Vector;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiConsumer;
import java.util.function.UnaryOperator;

/**
 * Copiers for the everyday JDK classes that have serialization hooks. Those hooks do no more than list the
 * contents, so a shallow copy whose elements are then replaced gives the same result. Subclasses keep to the hooks.
 */
@SuppressWarnings({"unchecked", "rawtypes"}) // Twins have the types of their originals.
final class JdkCopiers {
  private static final InstanceField DEQUE_ARRAY = InstanceField.find(ArrayDeque.class, "elements");
  private static final InstanceField VECTOR_ARRAY = InstanceField.find(Vector.class, "elementData");
  private static final InstanceField COMPARATOR = InstanceField.find(TreeMap.class, "comparator");
  private static final InstanceField TREE_KEY =
      InstanceField.find(new TreeMap<>(Map.of(0, 0)).entrySet().iterator().next().getClass(), "key");
  private static final Map<Class<?>, Copier> BY_CLASS = new HashMap<>();

  static {
    add(Date.class, date -> (Date) date.clone(), (date, copier) -> {});
    add(BitSet.class, bits -> (BitSet) bits.clone(), (bits, copier) -> {});
    add(StringBuilder.class, text -> new StringBuilder(text.capacity()).append(text), (text, copier) -> {});
    add(ArrayDeque.class, ArrayDeque::clone, (deque, copier) -> replaceIn(DEQUE_ARRAY, deque, copier));
    add(Vector.class, JdkCopiers::withCapacity, (vector, copier) -> replaceIn(VECTOR_ARRAY, vector, copier));
    BY_CLASS.put(Stack.class, BY_CLASS.get(Vector.class));
    add(LinkedList.class, list -> (LinkedList) list.clone(), JdkCopiers::replaceInList);
    add(CopyOnWriteArrayList.class, list -> (CopyOnWriteArrayList) list.clone(), JdkCopiers::replaceInList);
    add(TreeMap.class, map -> (TreeMap) map.clone(), JdkCopiers::replaceInTree);
    add(EnumMap.class, EnumMap::clone, JdkCopiers::replaceInEnumMap);
    Class<EnumSet> smallEnumSet = (Class) EnumSet.noneOf(Thread.State.class).getClass();
    add(smallEnumSet, EnumSet::clone, (set, copier) -> set.forEach(copier::requireShared));
    addWrapper(Collections.unmodifiableList(Arrays.asList()).getClass());
    addWrapper(Collections.unmodifiableList(new LinkedList<>()).getClass());
  }

  private JdkCopiers() {}

  /** Null if the class has none. */
  static Copier of(Class<?> type) {
    return BY_CLASS.get(type);
  }

  private static <T> void add(Class<T> type, UnaryOperator<T> shallowCopy, BiConsumer<T, DirectCopy> replace) {
    BY_CLASS.put(
        type,
        new Copier() {
          @Override
          public Object copyShell(Object object, DirectCopy copier) {
            try {
              return shallowCopy.apply((T) object);
            } catch (RuntimeException e) {
              return null; // Another thread is changing it, which the writer reports with its path.
            }
          }

          @Override
          public void copyReferences(Object object, Object shell, DirectCopy copier) {
            replace.accept((T) shell, copier);
          }
        });
  }

  /** For a class whose hooks only swap it for the one that older JDKs know, and back. */
  private static void addWrapper(Class<?> type) {
    Fields fields = new Fields(InstanceField.allOf(type));
    BY_CLASS.put(
        type,
        new Copier() {
          @Override
          public Object copyShell(Object object, DirectCopy copier) {
            return Access.allocate(type);
          }

          @Override
          public void copyReferences(Object object, Object shell, DirectCopy copier) {
            fields.copy(object, shell, copier);
          }
        });
  }

  private static Vector withCapacity(Vector vector) {
    synchronized (vector) {
      Vector twin = (Vector) vector.clone();
      VECTOR_ARRAY.set(twin, ((Object[]) VECTOR_ARRAY.get(vector)).clone());
      return twin;
    }
  }

  private static void replaceIn(InstanceField array, Object container, DirectCopy copier) {
    Object[] elements = (Object[]) array.get(container);
    copier.replaceElements(elements, elements.length);
  }

  private static void replaceInList(List list, DirectCopy copier) {
    list.replaceAll(copier::twinOf);
  }

  /** Keys keep their places, so none is compared while it is a shell. */
  private static void replaceInTree(TreeMap map, DirectCopy copier) {
    COMPARATOR.set(map, copier.twinOf(map.comparator()));
    for (Map.Entry entry : (Iterable<Map.Entry>) map.entrySet()) {
      TREE_KEY.set(entry, copier.twinOf(entry.getKey()));
      entry.setValue(copier.twinOf(entry.getValue()));
    }
  }

  private static void replaceInEnumMap(EnumMap map, DirectCopy copier) {
    map.keySet().forEach(copier::requireShared);
    map.replaceAll((key, value) -> copier.twinOf(value));
  }
}
