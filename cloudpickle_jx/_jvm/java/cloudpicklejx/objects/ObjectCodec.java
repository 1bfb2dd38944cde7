package cloudpicklejx.objects;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.Layer.Kind;
import cloudpicklejx.codec.PlainLayer;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.containers.ApplicationContainer;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import cloudpicklejx.jdk.NamedCodec;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.ConcurrentModificationException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Ordinary objects, layer by layer. */
public final class ObjectCodec extends Codec {
  private static final ClassValue<Codec> BY_FIELDS =
      new ClassValue<>() {
        @Override
        protected Codec computeValue(Class<?> type) {
          Anatomy anatomy = Anatomy.of(type, true);
          if (anatomy.writeReplace != null) {
            throw new Refusal("its writeReplace returns an object that its holder's field cannot hold");
          }
          return new ObjectCodec(anatomy);
        }
      };

  public final Anatomy anatomy;
  /** Null unless the class is Serializable, and has plain superclasses whose constructor can be run. */
  private final SuperclassLoading superclassLoading;
  private final Layer[] layers;
  private final Traits traits;
  private final boolean needsFinish;
  private final boolean hashesByItself;
  /** Null for most classes. */
  private final CachedHash cachedHash;
  /** For a class with a cached hash: the codec of the objects whose hash a load works out again. It may be this one. */
  private final ObjectCodec renewing;
  /** The fields of plain superclasses whose objects a constructor could make again. */
  private final List<InstanceField> remakeable = new ArrayList<>();
  private volatile Codec withoutSuperclasses;

  public ObjectCodec(Anatomy anatomy) {
    this(anatomy, null);
  }

  /** @param renewed null, except for the {@link #renewing} codec */
  private ObjectCodec(Anatomy anatomy, CachedHash renewed) {
    super(anatomy.type);
    this.anatomy = anatomy;
    layers = anatomy.layers.toArray(new Layer[0]);
    traits = new Traits(anatomy);
    hashesByItself = traits.hashesByItself();
    needsFinish = traits.hasLayerToFinish || resolves() || hashesByItself;
    cachedHash = renewed != null || needsFinish ? renewed : CachedHash.of(type);
    renewing = renewed != null ? this : cachedHash == null ? null : new ObjectCodec(anatomy, cachedHash);
    boolean canConstruct = anatomy.canStartFromConstructor();
    List<InstanceField> above = canConstruct ? anatomy.superclassFields() : List.of();
    superclassLoading = !above.isEmpty() || canConstruct && anatomy.constructor == null ? new SuperclassLoading(this) : null;
    // Only a class with hooks or transient fields may load as under the JDK, which drops its plain superclasses' state.
    boolean hasContract = anatomy.hasSerialLayer(SerialLayer::hasHook) || resolves()
        || InstanceField.allOf(type).stream().anyMatch(InstanceField::isTransient);
    for (InstanceField field : hasContract ? above : List.<InstanceField>of()) {
      if (field.isBound() && !ScalarCodec.holdsOnlyValues(field.type())) {
        remakeable.add(field);
      }
    }
  }

  /** The codec that copies a Serializable class's fields whatever its hooks say. */
  public static Codec byFields(Class<?> type) {
    return BY_FIELDS.get(type);
  }

  @Override
  public boolean has(Trait trait) {
    return traits.has(trait);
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
  public boolean isUniform() {
    return anatomy.writeReplace == null
        && remakeable.isEmpty()
        && cachedHash == null
        && type != Object.class
        && type != NullPointerException.class;
  }

  @Override
  public Codec choose(Object object, RecordWriter out) {
    if (type == Object.class && NamedCodec.SET_MARKERS.contains(object)) {
      return NamedCodec.named("#present");
    }
    for (InstanceField field : remakeable) {
      if (field.get(object) != null && out.refuses(field.get(object))) {
        return withoutSuperclasses();
      }
    }
    return cachedHash != null && cachedHash.isRenewable(object) ? renewing : this;
  }

  private Codec withoutSuperclasses() {
    if (withoutSuperclasses == null) {
      withoutSuperclasses = new ObjectCodec(anatomy.withoutSuperclasses());
    }
    return withoutSuperclasses;
  }

  @Override
  public Object replace(Object object) throws Throwable {
    if (type == NullPointerException.class) {
      return withMessage((Throwable) object);
    }
    try {
      return anatomy.writeReplace == null ? object : (Object) anatomy.writeReplace.invokeExact(object);
    } catch (Exception e) {
      throw SerialLayer.refusalForHook(type, e);
    }
  }

  @Override
  public void write(Object object, RecordWriter out) throws Throwable {
    writeFrom(0, renewing == this && out.isForDigest() ? cachedHash.withoutHash(object) : object, out);
  }

  /** As in the JDK, a layer is read from the object only once all that the layer above refers to is written. */
  private void writeFrom(int first, Object object, RecordWriter out) throws Throwable {
    for (int i = first; i < layers.length; i++) {
      Layer layer = layers[i];
      boolean isFailFast = layer.isFailFast();
      int modifications = isFailFast ? layer.modifications(object) : 0;
      layer.write(object, out);
      if ((isFailFast || i + 1 < layers.length) && out.hasTargets()) {
        out.then(new Rest(object, i, modifications));
        return;
      }
    }
  }

  private final class Rest implements RecordWriter.Step {
    private final Object object;
    private final int written;
    private final int modifications;

    Rest(Object object, int written, int modifications) {
      this.object = object;
      this.written = written;
      this.modifications = modifications;
    }

    @Override
    public void run(RecordWriter out) throws Throwable {
      if (layers[written].modifications(object) != modifications) {
        Throwable asInTheJdk = new ConcurrentModificationException();
        throw new Refusal("it was changed while its elements were being written", asInTheJdk);
      }
      writeFrom(written + 1, object, out);
    }
  }

  @Override
  public Codec beside(List<Class<?>> hooked) {
    return superclassLoading == null ? this : superclassLoading.beside(hooked);
  }

  @Override
  public Object create(RecordReader in) throws Throwable {
    try {
      return landAhead(anatomy.constructor == null ? Access.allocate(type) : anatomy.constructor.newInstance(), in);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  /** Sets the plain superclasses of an object in a cycle at once, since hooks may read or hash it unfinished. */
  private Object landAhead(Object shell, RecordReader in) {
    for (int i = 0; in.isHeldBack() && i < layers.length && layers[i].kind == Kind.PLAIN; i++) {
      ((PlainLayer) layers[i]).fields.fillFinished(shell, in);
    }
    return shell;
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    for (Layer layer : layers) {
      layer.fill(shell, in);
    }
    // In a cycle, any other object may not yet hash as it will.
    if (renewing == this && in.areAllFinishedOr(CachedHash::hashesByIdentity)) {
      cachedHash.renew(shell);
    }
  }

  @Override
  public Object finish(Object shell, RecordReader in) throws Throwable {
    Consumer<RecordReader> afterHooks = null;
    Layer watching = null;
    for (int i = 0; i < layers.length && afterHooks == null; i++) {
      afterHooks = (watching = layers[i]).watchHooks(shell, in);
    }
    RecordReader watchedAt = null;
    // A subclass's fields land after its superclass's hook, and over what that has put there.
    boolean lands = has(Trait.HOOKED) || !in.isFilled();
    Map<Layer, RecordReader> landingLast = lands ? new LinkedHashMap<>(4) : Map.of();
    for (Layer layer : layers) {
      watchedAt = afterHooks != null && layer == watching ? in.copy() : watchedAt;
      if (!lands || layer.needsFinish()) {
        layer.finish(shell, in);
      } else if (layer.kind != Kind.SERIAL) {
        layer.fill(shell, in.copy());
        layer.finish(shell, in);
      } else if (traits.hasSubclassHook) {
        ((SerialLayer) layer).land(shell, in);
      } else {
        // Unless a later hook may need them, the JDK sets no field until it has read them all.
        landingLast.put(layer, in.copy());
        layer.finish(shell, in);
      }
    }
    for (Map.Entry<Layer, RecordReader> each : landingLast.entrySet()) {
      each.getKey().fill(shell, each.getValue());
    }
    if (!has(Trait.PUTS_OFF)) {
      in.prepareAll();
    }
    if (afterHooks != null) {
      afterHooks.accept(watchedAt);
    }
    if (hashesByItself && !ApplicationContainer.onlyDelegates(shell)) {
      in.watch(new ApplicationContainer(shell));
    }
    return resolves() ? (Object) anatomy.readResolve.invokeExact(shell) : shell;
  }

  @Override
  public void describe(Output out) {
    out.writeCount(layers.length);
    for (Layer layer : layers) {
      describeLayer(layer, out);
    }
    if (renewing == this) {
      out.writeCount(1);
    }
  }

  static void describeLayer(Layer layer, Output out) {
    out.writeString(layer.owner.getName());
    out.writeCount(layer.kind.ordinal());
    layer.describe(out);
  }

  @Override
  public Codec adapt(Input stored) {
    if (renewing != null && Arrays.equals(stored.bytes, renewing.layout())) {
      return renewing;
    }
    if (!remakeable.isEmpty() && Arrays.equals(stored.bytes, withoutSuperclasses().layout())) {
      return withoutSuperclasses;
    }
    return stored.bytes.length == 0 ? super.adapt(stored) : new StoredLayout(type, stored).codec();
  }

  /** The JVM works out such an exception's message on demand, from a stack that does not travel. */
  private static Object withMessage(Throwable original) {
    InstanceField message = InstanceField.find(Throwable.class, "detailMessage");
    if (message.get(original) != null || original.getMessage() == null) {
      return original;
    }
    Object twin = InstanceField.shallowCopy(original);
    message.set(twin, original.getMessage());
    return twin;
  }
}
