package cloudpicklejx;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Ordinary objects, layer by layer. */
final class ObjectCodec extends Codec {
  private final Anatomy anatomy;
  private final Layer[] layers;
  private final Slot[] referenceSlots;
  private final Constants constants;
  private final boolean needsFinish;
  private final boolean leadsChildren;
  private final boolean ownHashTable;
  private final boolean isKeyByValue;

  ObjectCodec(Anatomy anatomy) {
    this(anatomy, anatomy.layers.toArray(new Layer[0]));
  }

  private ObjectCodec(Anatomy anatomy, Layer[] layers) {
    super(anatomy.type);
    this.anatomy = anatomy;
    this.layers = layers;
    constants = Constants.of(type);
    boolean finishing = false;
    boolean leading = false;
    boolean jdkTable = false;
    for (Layer layer : layers) {
      finishing |= layer.needsFinish();
      leading |= layer.needsFinish() && !Classes.isJdk(layer.owner);
      jdkTable |= layer.needsFinish() && Classes.isJdk(layer.owner);
    }
    boolean keyed = Map.class.isAssignableFrom(type) || Set.class.isAssignableFrom(type);
    ownHashTable = keyed && !jdkTable && !Classes.isJdk(type);
    needsFinish = finishing || resolves() || ownHashTable;
    leadsChildren = leading;
    isKeyByValue = !Classes.isJdk(type) && !finishing && anatomy.comparesByValue();
    List<Slot> references = new ArrayList<>();
    for (Slot slot : finishing ? List.<Slot>of() : Slot.allOf(type)) {
      if (slot.width == 0) {
        references.add(slot);
      }
    }
    referenceSlots = references.toArray(new Slot[0]);
  }

  @Override
  Slot[] referenceSlots() {
    return referenceSlots;
  }

  @Override
  boolean needsFinish() {
    return needsFinish;
  }

  @Override
  boolean resolves() {
    return anatomy.readResolve != null;
  }

  @Override
  boolean leadsChildren() {
    return leadsChildren;
  }

  @Override
  boolean isKeyByValue() {
    return isKeyByValue;
  }

  @Override
  boolean isSequence() {
    return layers.length > 0 && layers[0] instanceof ArrayBackedLayer;
  }

  @Override
  boolean isUniform() {
    return constants.isEmpty()
        && anatomy.writeReplace == null
        && type != Object.class
        && type != NullPointerException.class;
  }

  @Override
  Codec choose(Object object, GraphWriter writer) {
    boolean constant = type == Object.class ? writer.sentinelField(object) != null : constants.holds(object);
    return constant ? Constants.CODEC : this;
  }

  @Override
  Object replace(Object object) throws Throwable {
    if (type == NullPointerException.class) {
      return withMessage((Throwable) object);
    }
    return anatomy.writeReplace == null ? object : anatomy.writeReplace.invoke(object);
  }

  @Override
  void write(Object object, RecordWriter out) throws Throwable {
    for (Layer layer : layers) {
      layer.write(object, out);
    }
  }

  @Override
  Object create(RecordReader in) throws ReflectiveOperationException {
    return anatomy.constructor == null ? Access.allocate(type) : anatomy.constructor.newInstance();
  }

  @Override
  void fill(Object shell, RecordReader in) {
    for (Layer layer : layers) {
      if (anatomy.hooksRestoreInherited && layer instanceof PlainLayer) {
        // A hook that adds to an inherited list must not find the copied list there already.
        ((PlainLayer) layer).fields.fillValues(shell, in);
      } else {
        layer.fill(shell, in);
      }
    }
  }

  @Override
  Object finish(Object shell, RecordReader in) throws Throwable {
    RecordReader start = in.copy();
    for (Layer layer : layers) {
      layer.finish(shell, in);
    }
    if (anatomy.hooksRestoreInherited) {
      for (int i = 0; layers[i] instanceof PlainLayer; i++) {
        layers[i].fill(shell, start);
      }
    }
    in.prepareAll();
    if (ownHashTable) {
      in.watch(new ForeignTable(shell));
    }
    return resolves() ? anatomy.readResolve.invoke(shell) : shell;
  }

  @Override
  void describe(Output out) {
    out.writeCount(layers.length);
    for (Layer layer : layers) {
      out.writeString(layer.owner.getName());
      out.writeCount(kindOf(layer));
      layer.describe(out);
    }
  }

  @Override
  Codec adapt(Input stored) {
    if (stored.bytes.length == 0) {
      return super.adapt(stored);
    }
    Layer[] adapted = new Layer[stored.readCount()];
    for (int i = 0; i < adapted.length; i++) {
      String owner = stored.readString();
      if (i >= layers.length || !layers[i].owner.getName().equals(owner)) {
        throw LoadFailure.changed(type, "the fields that " + owner + " gave it are gone or have moved");
      }
      if (stored.readCount() != kindOf(layers[i])) {
        throw LoadFailure.changed(layers[i].owner, "it is Serializable on one side only");
      }
      adapted[i] = layers[i].adapt(stored);
    }
    if (adapted.length < layers.length) {
      throw LoadFailure.changed(type, "the fields of " + layers[adapted.length].owner.getName() + " are new");
    }
    return new ObjectCodec(anatomy, adapted);
  }

  private static int kindOf(Layer layer) {
    return layer instanceof PlainLayer ? 0 : layer instanceof SerialLayer ? 1 : 2;
  }

  /** The JVM works out such an exception's message on demand, from a stack that does not travel. */
  private static Object withMessage(Throwable original) {
    Slot message = Slot.find(Throwable.class, "detailMessage");
    if (message.get(original) != null || original.getMessage() == null) {
      return original;
    }
    Object twin = Access.allocate(NullPointerException.class);
    for (Slot slot : Slot.declaredBy(Throwable.class)) {
      slot.copy(original, twin);
    }
    message.set(twin, original.getMessage());
    return twin;
  }
}
