package cloudpicklejx.copy;

import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.read.GraphReader;
import cloudpicklejx.write.External;
import cloudpicklejx.write.Externals;
import cloudpicklejx.write.GraphWriter;
import java.util.function.UnaryOperator;

/** One object on its way through a writer and a reader, hooks and all. The objects that it holds stay outside. */
final class Remake {
  /** What the writer has met in it. */
  final External[] parts;

  private final GraphReader reader;
  private final boolean hasShell;

  /** Writes it, or throws a refusal. */
  Remake(Object original, Classes classes) {
    Externals externals = Externals.allButRoot();
    GraphWriter writer = new GraphWriter(classes, externals);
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
    Object copy = reader.finishRoot(0);
    reader.settle();
    return copy;
  }

  /** A new object that holds the very same things. */
  static Object shallow(Object original, Classes classes) {
    return new Remake(original, classes).finish(UnaryOperator.identity());
  }
}
