package cloudpicklejx.write;

import cloudpicklejx.access.LeftOut;
import cloudpicklejx.io.IntList;
import java.util.IdentityHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** The objects of one dump that copy_without applies to. The stream has to tell its loader of them. */
public final class Omissions {
  private final Nodes nodes;
  /** A hook is run on the stripped object, and may write that as "this". */
  private final Map<Object, Object> originals = new IdentityHashMap<>();
  private final Set<String> classNames = new LinkedHashSet<>();
  private IntList untaken = new IntList();

  Omissions(Nodes nodes) {
    this.nodes = nodes;
  }

  /** Notes the node, and returns what to write for its object. */
  Object strip(int node, Object object, LeftOut leftOut) {
    untaken.add(node);
    classNames.addAll(leftOut.declaredFor);
    LeftOut own = LeftOut.of(object.getClass());
    if (own == null || own.fields.isEmpty()) {
      return object;
    }
    Object stripped = own.strip(object);
    originals.put(stripped, object);
    return stripped;
  }

  /** Null unless the object is a stripped one. */
  Object originalOf(Object object) {
    return originals.get(object);
  }

  boolean hasUntaken() {
    return untaken.size() > 0;
  }

  /** The classes that copy_without was called for, of all the objects so far. */
  public String[] classNames() {
    return classNames.toArray(new String[0]);
  }

  /** The nodes since the last call, each after those that it holds. */
  public int[] take() {
    IntList ordered = new IntList();
    IntList holders = new IntList();
    for (int node : untaken.toArray()) {
      while (holders.size() > 0 && !nodes.isReachedThrough(node, nodes.object(holders.get(holders.size() - 1)))) {
        ordered.add(holders.pop());
      }
      holders.add(node);
    }
    while (holders.size() > 0) {
      ordered.add(holders.pop());
    }
    untaken = new IntList();
    return ordered.toArray();
  }
}
