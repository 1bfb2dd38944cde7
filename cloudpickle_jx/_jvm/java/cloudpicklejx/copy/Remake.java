package cloudpicklejx.copy;

import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.ExternalCodec;
import cloudpicklejx.read.GraphReader;
import cloudpicklejx.write.External;
import cloudpicklejx.write.Externals;
import cloudpicklejx.write.GraphWriter;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** One object on its way through a writer and a reader, hooks and all. Its "parts" are copied elsewhere. */
final class Remake {
  /** What the writer has met in it. */
  final External[] parts;

  private final GraphWriter writer;
  private final GraphReader reader;
  private final boolean hasShell;

  /**
   * Writes it, or throws a refusal.
   *
   * @param isPart whether an object that the writer meets stays outside
   */
  Remake(Object original, Classes classes, Predicate<Object> isPart) {
    Externals externals = Externals.allBelowRoot(isPart);
    writer = new GraphWriter(classes, externals);
    writer.statics.stayInThisJvm();
    int node = writer.addRoot(original);
    Codec codec = node == 0 ? null : writer.nodes.codec(node);
    hasShell = codec != null && !codec.resolves() && !codec.isBuiltLate();
    parts = externals.takeNew();
    reader = new GraphReader(classes);
    reader.addFrom(writer);
  }

  /** The object that {@link #finish} will fill, or null if that makes the object itself. */
  Object shell() {
    return hasShell ? reader.root(0) : null;
  }

  Object finish(UnaryOperator<Object> twinOfPart) {
    for (External part : parts) {
      reader.supply(part.node, twinOfPart.apply(part.object));
    }
    reader.release(writer.nodes.size());
    Object copy = reader.finishRoot(0);
    reader.settle();
    return copy;
  }

  /** After {@link #finish}: each object that was written, and its copy. */
  void forEachCopied(BiConsumer<Object, Object> action) {
    for (int node = 1; node < writer.nodes.size(); node++) {
      action.accept(writer.nodes.object(node), reader.object(node));
    }
  }

  /** Whether the object went through the writer, as more than a part. */
  boolean includes(Object object) {
    int node = writer.nodes.nodeOf(object);
    return node != 0 && writer.nodes.codec(node) != ExternalCodec.INSTANCE;
  }
}
