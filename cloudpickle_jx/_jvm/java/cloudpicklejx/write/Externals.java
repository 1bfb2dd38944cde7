package cloudpicklejx.write;

import cloudpicklejx.jdk.ProxyCodec;
import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The objects of a dump that the Python side has to write. They are "open" from their discovery
 * until Python has written them all, and what leads to them cannot be finished until then.
 */
public final class Externals {
  private final History history;
  private final Class<?>[] reduced;
  private final Map<Class<?>, Integer> reducerByClass = new IdentityHashMap<>();
  private final List<External> fresh = new ArrayList<>();
  private boolean shallow;
  private Predicate<Object> isExternal;
  private int firstOpenNode = Integer.MAX_VALUE;
  private int rootStart;
  private boolean entangled;

  public Externals(History history, Class<?>[] reduced) {
    this.history = history;
    this.reduced = reduced;
  }

  /** For a copy within this JVM, which chooses the externals itself. The root is never one. */
  public static Externals allBelowRoot(Predicate<Object> isExternal) {
    Externals externals = new Externals(null, null);
    externals.shallow = true;
    externals.isExternal = isExternal;
    return externals;
  }

  boolean claims(Object object, int parent) {
    if (shallow) {
      return parent != 0 && isExternal.test(object);
    }
    return placeInHistory(object) != null || reducerOf(object) >= 0;
  }

  boolean isShallow() {
    return shallow;
  }

  boolean claimsByClassAlone() {
    return !shallow && history == null;
  }

  boolean leavesStrings() {
    return !shallow && (reduced == null || reducerOf("") < 0);
  }

  void startRoot(int firstNode) {
    rootStart = firstNode;
    entangled = false;
  }

  /** @param isInsideHook a hook may change an array, or release its lock, before Python reads it */
  void add(int node, Object object, boolean isInsideHook) {
    firstOpenNode = Math.min(firstOpenNode, rootStart);
    External external = new External(node, object, placeInHistory(object), reducerOf(object));
    if (isInsideHook && !shallow) {
      external.freeze();
    }
    fresh.add(external);
  }

  void noteShared(int node, Nodes nodes) {
    if (node >= firstOpenNode && node < rootStart && !nodes.codec(node).isValue()) {
      entangled = true;
    }
  }

  boolean hasNew() {
    return !fresh.isEmpty();
  }

  boolean isOpen() {
    return firstOpenNode != Integer.MAX_VALUE;
  }

  int firstOpenNode() {
    return firstOpenNode;
  }

  /** Whether the last root leads to a node that was already waiting for Python. */
  public boolean isEntangled() {
    return entangled;
  }

  public External[] takeNew() {
    External[] taken = fresh.toArray(new External[0]);
    fresh.clear();
    return taken;
  }

  /** Python has written every external. Returns the number of the first node yet to be found. */
  public int close(GraphWriter writer) {
    firstOpenNode = Integer.MAX_VALUE;
    return writer.nodes.size();
  }

  /** By earlier dumps of the same Pickler. */
  Collection<Object> writtenEarlier() {
    return history == null ? List.of() : history.objects();
  }

  private int[] placeInHistory(Object object) {
    return history == null ? null : history.find(object);
  }

  private int reducerOf(Object object) {
    if (reduced == null || ProxyCodec.isPythonObject(object)) {
      return -1;
    }
    Integer reducer = reducerByClass.get(object.getClass());
    if (reducer == null) {
      reducer = findReducer(reduced, object.getClass());
      reducerByClass.put(object.getClass(), reducer);
    }
    return reducer;
  }

  /**
   * The position of the class's reducer, or -1.
   *
   * <p>As in pickle, a concrete class's reducer would rebuild a subclass as the wrong class, so it
   * covers that class alone. Interfaces and abstract classes cover their subtypes.
   */
  public static int findReducer(Class<?>[] reduced, Class<?> type) {
    int best = -1;
    for (int i = 0; i < reduced.length; i++) {
      Class<?> each = reduced[i];
      boolean general = java.lang.reflect.Modifier.isAbstract(each.getModifiers());
      if ((each == type || general && each.isAssignableFrom(type))
          && (best < 0 || reduced[best].isAssignableFrom(each))) {
        best = i;
      }
    }
    return best;
  }
}
