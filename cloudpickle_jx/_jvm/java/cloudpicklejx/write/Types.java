package cloudpicklejx.write;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Classes;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.io.Output;
import java.nio.charset.StandardCharsets;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;

/** Numbers the codecs of one dump as types, and lists the classes that its stream needs. */
public final class Types {
  private final Classes classes;
  private final GraphWriter writer;
  private final Map<Codec, Integer> numbers = new IdentityHashMap<>();
  public final Set<String> classNames = new HashSet<>(32);
  /** In UTF-8, separated by spaces: the names that Python has not fetched yet. */
  final Output newClassNames = new Output();
  /** Whether an application's hooks load any of the types. */
  boolean hasHooks;
  private Codec lastCodec;
  private int lastNumber;

  Types(Classes classes, GraphWriter writer) {
    this.classes = classes;
    this.writer = writer;
  }

  int numberOf(Codec codec) {
    if (codec != lastCodec) {
      Integer number = codec.type == String.class ? Integer.valueOf(0) : numbers.get(codec);
      lastNumber = number != null ? number : add(codec);
      lastCodec = codec;
    }
    return lastNumber;
  }

  private int add(Codec codec) {
    if (codec.type != null) {
      mention(codec.type);
      hasHooks |= codec.has(Codec.Trait.HOOKED) && !Jdk.owns(codec.type);
    }
    int number = writer.nodes.codecs.size();
    writer.nodes.codecs.add(codec);
    numbers.put(codec, number);
    writer.sink.addType(codec);
    return number;
  }

  /** Notes that the stream needs a class, and returns its name. */
  public String mention(Class<?> type) {
    String name = classes.nameOf(type);
    Class<?> element = type;
    while (element.isArray()) {
      element = element.getComponentType();
    }
    if (!element.isPrimitive() && classNames.add(element.getName())) {
      byte[] spelled = element.getName().getBytes(StandardCharsets.UTF_8);
      if (newClassNames.size() > 0) {
        newClassNames.writeBits(' ', 1);
      }
      newClassNames.write(spelled, 0, spelled.length);
      writer.statics.mention(element);
    }
    return name;
  }
}
