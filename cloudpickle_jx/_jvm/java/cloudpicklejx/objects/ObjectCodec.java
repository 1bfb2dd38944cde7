package cloudpicklejx.objects;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.containers.ArrayBackedLayer;
import cloudpicklejx.containers.ForeignTable;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.statics.Constants;
import cloudpicklejx.write.GraphWriter;
import cloudpicklejx.write.RecordWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Ordinary objects, layer by layer. */
public final class ObjectCodec extends Codec {
  private final Anatomy anatomy;
  private final Layer[] layers;
  private final InstanceField[] referenceSlots;
  private final Constants constants;
  private final boolean needsFinish;
  private final boolean leadsChildren;
  private final boolean ownHashTable;
  private final boolean isKeyByValue;

  public ObjectCodec(Anatomy anatomy) {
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
    List<InstanceField> references = new ArrayList<>();
    for (InstanceField slot : finishing ? List.<InstanceField>of() : InstanceField.allOf(type)) {
      if (slot.width == 0) {
        references.add(slot);
      }
    }
    referenceSlots = references.toArray(new InstanceField[0]);
  }

  @Override
  public InstanceField[] referenceSlots() {
    return referenceSlots;
  }

  @Override
  public boolean needsFinish() {
    return needsFinish;
  }

  @Override
  public boolean resolves() {
    return anatomy.readResolve != null;
  }

  @Override
  public boolean leadsChildren() {
    return leadsChildren;
  }

  @Override
  public boolean isKeyByValue() {
    return isKeyByValue;
  }

  @Override
  public boolean isSequence() {
    return layers.length > 0 && layers[0] instanceof ArrayBackedLayer;
  }

  @Override
  public boolean isUniform() {
    return constants.isEmpty()
        && anatomy.writeReplace == null
        && type != Object.class
        && type != NullPointerException.class;
  }

  @Override
  public Codec choose(Object object, GraphWriter writer) {
    boolean constant = type == Object.class ? writer.sentinelField(object) != null : constants.holds(object);
    return constant ? Constants.CODEC : this;
  }

  @Override
  public Object replace(Object object) throws Throwable {
    if (type == NullPointerException.class) {
      return withMessage((Throwable) object);
    }
    return anatomy.writeReplace == null ? object : anatomy.writeReplace.invoke(object);
  }

  @Override
  public void write(Object object, RecordWriter out) throws Throwable {
    for (Layer layer : layers) {
      layer.write(object, out);
    }
  }

  @Override
  public Object create(RecordReader in) throws ReflectiveOperationException {
    return anatomy.constructor == null ? Access.allocate(type) : anatomy.constructor.newInstance();
  }

  @Override
  public void fill(Object shell, RecordReader in) {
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
  public Object finish(Object shell, RecordReader in) throws Throwable {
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
  public void describe(Output out) {
    out.writeCount(layers.length);
    for (Layer layer : layers) {
      out.writeString(layer.owner.getName());
      out.writeCount(kindOf(layer));
      layer.describe(out);
    }
  }

  @Override
  public Codec adapt(Input stored) {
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
    InstanceField message = InstanceField.find(Throwable.class, "detailMessage");
    if (message.get(original) != null || original.getMessage() == null) {
      return original;
    }
    Object twin = Access.allocate(NullPointerException.class);
    for (InstanceField slot : InstanceField.declaredBy(Throwable.class)) {
      slot.copy(original, twin);
    }
    message.set(twin, original.getMessage());
    return twin;
  }
}
