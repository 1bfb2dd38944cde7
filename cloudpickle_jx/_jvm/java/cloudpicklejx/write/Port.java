package cloudpicklejx.write;

import cloudpicklejx.codec.ExternalCodec;

/** Where Python hands roots to a writer. One call per Java object, so it answers in one boolean. */
public final class Port {
  private final GraphWriter writer;
  private final Externals externals;
  private final Class<?> wrapperClass;
  private Object root;
  private int node;

  Port(GraphWriter writer, Externals externals, Class<?> wrapperClass) {
    this.writer = writer;
    this.externals = externals;
    this.wrapperClass = wrapperClass;
  }

  /** Returns whether the root's number is all that the pickle needs. */
  public boolean add(Object object) {
    externals.startRoot(writer.nodes.size());
    root = object;
    node = writer.addRoot(object);
    return !isCast() && !externals.hasNew() && !(externals.isOpen() && isLate());
  }

  /** Whether Python saw the last root as another class than its own; a null counts. */
  public boolean isCast() {
    return root == null || root.getClass() != wrapperClass;
  }

  public boolean isLate() {
    return writer.isLate(node);
  }

  /** The last root's node if it is external, else 0. */
  public int externalNode() {
    return node != 0 && writer.nodes.codec(node) == ExternalCodec.INSTANCE ? node : 0;
  }
}
