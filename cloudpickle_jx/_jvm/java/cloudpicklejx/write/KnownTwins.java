package cloudpicklejx.write;

import cloudpicklejx.copy.DirectCopy;
import java.util.ArrayList;
import java.util.List;

/** In a copy within one JVM: the nodes that need no record, because their objects exist already. */
public final class KnownTwins {
  private final DirectCopy copier;
  private final List<Entry> entries = new ArrayList<>();

  /** A node and the object that it loads as. */
  public static final class Entry {
    public final int node;
    public final Object object;
    /** Whether it is the original itself, which no copy has changed. */
    public final boolean isValue;

    Entry(int node, Object object, boolean isValue) {
      this.node = node;
      this.object = object;
      this.isValue = isValue;
    }
  }

  KnownTwins(DirectCopy copier) {
    this.copier = copier;
  }

  Object twinOf(Object original) {
    return copier.existingTwin(original);
  }

  List<Object> copiedDirectly() {
    return copier.copied();
  }

  void add(int node, Object object, boolean isValue) {
    entries.add(new Entry(node, object, isValue));
  }

  /** Those added since the last call. */
  public List<Entry> take() {
    List<Entry> taken = new ArrayList<>(entries);
    entries.clear();
    return taken;
  }
}
