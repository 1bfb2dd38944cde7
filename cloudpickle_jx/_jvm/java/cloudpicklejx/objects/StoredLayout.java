package cloudpicklejx.objects;

import cloudpicklejx.Jdk;
import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.Migration;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.Layer.Kind;
import cloudpicklejx.codec.PlainLayer;
import cloudpicklejx.containers.Containers;
import cloudpicklejx.io.Input;
import cloudpicklejx.jdk.Policy;
import java.io.Externalizable;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Fits the layers that a stream describes to this JVM's class.
 *
 * <p>A plain class must have the fields that it had, or a migration. A Serializable one may also have changed as the
 * serialization specification allows: it may have gained fields, and gained or lost superclasses.
 */
final class StoredLayout {
  private final Class<?> type;
  private final Anatomy anatomy;
  private final FieldMatching matching;
  /** The class and its superclasses by name, from the bottom up. */
  private final Map<String, Class<?>> hierarchy = new LinkedHashMap<>();
  private final List<StoredLayer> stored = new ArrayList<>();

  private static final class StoredLayer {
    String ownerName;
    /** Null if that class is no longer in the hierarchy. */
    Class<?> owner;
    Kind kind;
    Fields fields;
    long version;
    SerialLayer.Form form;
    /** For a layer that stands for all the plain superclasses: each of those. */
    final List<StoredLayer> parts = new ArrayList<>();
  }

  StoredLayout(Class<?> type, Input description) {
    this.type = type;
    anatomy = new Anatomy(type);
    matching = new FieldMatching(type);
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      hierarchy.put(owner.getName(), owner);
    }
    for (int left = description.readCount(); left > 0; left--) {
      stored.add(parse(description));
    }
  }

  private StoredLayer parse(Input in) {
    StoredLayer layer = new StoredLayer();
    layer.ownerName = Migration.presentName(in.readString());
    layer.owner = hierarchy.get(layer.ownerName);
    layer.kind = Kind.values()[in.readCount()];
    if (layer.kind == Kind.SERIAL) {
      layer.version = in.readBits(8);
      layer.form = SerialLayer.Form.values()[in.readCount()];
    }
    if (layer.kind == Kind.FIELD_BY_FIELD || layer.kind == Kind.SUPERCLASSES) {
      for (int left = in.readCount(); left > 0; left--) {
        layer.parts.add(parse(in));
      }
    } else if (layer.kind != Kind.CONTAINER && layer.kind != Kind.LISTENERS) {
      layer.fields = Fields.stored(in);
      matching.noteStored(layer.ownerName, layer.fields);
      followSerializable(layer);
    }
    return layer;
  }

  /** A class that has become Serializable, or is so no longer, takes its fields as they are if the user agrees. */
  private void followSerializable(StoredLayer layer) {
    boolean wasPlain = layer.kind == Kind.PLAIN;
    if (layer.owner == null || !wasPlain && layer.kind != Kind.SERIAL || wasPlain != Anatomy.isSerializable(layer.owner)) {
      return;
    }
    boolean isMigrated = matching.isMigrated(layer.owner);
    // The specification lets the superclass of a Serializable class change sides.
    if (!isMigrated && layer.owner != type && Anatomy.isSerializable(type)) {
      return;
    }
    if (!wasPlain && layer.form != SerialLayer.Form.FIELDS || Externalizable.class.isAssignableFrom(type)) {
      throw LoadFailure.changed(layer.owner, "it is Serializable on one side only, and has hooks there");
    }
    if (!isMigrated) {
      matching.changes.needsConsent(layer.owner, "it is Serializable on one side only");
    }
    layer.kind = wasPlain ? Kind.CONTRACT_IGNORED : Kind.PLAIN;
  }

  Codec codec() {
    if (Anatomy.isSerializable(type)) {
      addSerializableLayers();
    } else {
      for (StoredLayer layer : stored) {
        anatomy.layers.add(exactly(layer));
      }
      requireUncovered();
    }
    AddedFields added = matching.finish();
    if (!added.sources.isEmpty()) {
      anatomy.layers.add(0, added);
    }
    anatomy.findReplacingHooks();
    if (Anatomy.isRecord(type) && anatomy.hasSerialLayer(layer -> true)) {
      MethodHandle own = anatomy.readResolve;
      anatomy.readResolve = own == null ? canonicalCopier() : MethodHandles.filterReturnValue(canonicalCopier(), own);
    }
    return new ObjectCodec(anatomy);
  }

  /** Passes a record's components through its canonical constructor, which supplies those that are new. */
  private MethodHandle canonicalCopier() {
    try {
      List<Class<?>> types = new ArrayList<>();
      List<MethodHandle> getters = new ArrayList<>();
      for (Field field : type.getDeclaredFields()) {
        if (!Modifier.isStatic(field.getModifiers())) {
          types.add(field.getType());
          getters.add(Access.lookup().unreflectGetter(field));
        }
      }
      MethodHandle constructor = Access.lookup().findConstructor(type, MethodType.methodType(void.class, types));
      MethodHandle fromRecords = MethodHandles.filterArguments(constructor, 0, getters.toArray(new MethodHandle[0]));
      return MethodHandles.permuteArguments(fromRecords, MethodType.methodType(type, type), new int[types.size()])
          .asType(MethodType.genericMethodType(1));
    } catch (ReflectiveOperationException e) {
      throw Access.unchecked(e);
    }
  }

  private Layer exactly(StoredLayer layer) {
    if (layer.owner == null && (layer.kind == Kind.PLAIN || layer.kind == Kind.CONTRACT_IGNORED)) {
      return new PlainLayer(Object.class, Kind.PLAIN, matching.match(type, Fields.NONE, layer.fields, false));
    }
    if (layer.owner == null) {
      throw LoadFailure.changed(type, "it no longer extends " + layer.ownerName);
    }
    if (layer.kind == Kind.CONTAINER) {
      return Containers.storedLayer(layer.owner);
    }
    if (layer.kind == Kind.LISTENERS) {
      return new ListenersLayer(layer.owner);
    }
    Fields declared =
        layer.kind == Kind.CHOSEN_FIELDS
            ? Containers.chosenFields(layer.owner)
            : new Fields(InstanceField.declaredBy(layer.owner));
    matching.require(declared);
    return new PlainLayer(layer.owner, layer.kind, matching.match(layer.owner, declared, layer.fields, false));
  }

  private void addSerializableLayers() {
    List<StoredLayer> plain = new ArrayList<>();
    boolean arePlainLast = false;
    for (StoredLayer layer : stored) {
      if (layer.kind == Kind.PLAIN) {
        plain.add(layer);
      } else if (layer.kind == Kind.FIELD_BY_FIELD || layer.kind == Kind.SUPERCLASSES) {
        plain.addAll(layer.parts);
        arePlainLast = true;
      } else {
        anatomy.layers.add(layer.kind == Kind.SERIAL ? serial(layer) : exactly(layer));
      }
    }
    if (!anatomy.isExternal()) {
      addNoDataLayers();
    }
    Constructor<?> constructor = anatomy.isExternal() ? Anatomy.externalConstructor(type) : anatomy.inheritedConstructor();
    if (constructor != null && (arePlainLast || !plain.stream().allMatch(StoredLayout::isUnchanged))) {
      Anatomy above = new Anatomy(type);
      plain.forEach(part -> above.layers.add(new PlainLayer(part.owner == null ? Object.class : part.owner, Kind.PLAIN, bind(part))));
      anatomy.layers.add(arePlainLast ? anatomy.layers.size() : 0, new SuperclassLayer(above, SuperclassLayer.Use.MAY_CHANGE));
      anatomy.constructor = constructor;
      return;
    }
    if (arePlainLast) {
      throw LoadFailure.changed(anatomy.firstPlainSuperclass(), "its constructor without arguments is gone");
    }
    for (int i = 0; i < plain.size(); i++) {
      anatomy.layers.add(i, exactly(plain.get(i)));
    }
    if (anatomy.isExternal() || !uncovered().isEmpty()) {
      anatomy.constructor = constructor;
    }
    if (constructor == null && !Jdk.owns(anatomy.firstPlainSuperclass())) {
      requireUncovered();
    }
  }

  private static boolean isUnchanged(StoredLayer plain) {
    return plain.owner != null && !Anatomy.isSerializable(plain.owner)
        && new Fields(InstanceField.declaredBy(plain.owner)).equalStored(plain.fields);
  }

  private Layer serial(StoredLayer layer) {
    if (Anatomy.isRecord(type) && layer.form != SerialLayer.Form.FIELDS) {
      throw LoadFailure.changed(type, "it had serialization hooks, and is now a record");
    }
    if (layer.owner != null && Anatomy.isSerializable(layer.owner) && !Anatomy.isRecord(type)) {
      return new SerialLayer(layer.owner).reading(layer.version, layer.form, layer.fields, matching);
    }
    if (layer.form == SerialLayer.Form.EXTERNAL) {
      throw LoadFailure.changed(type, "it no longer extends " + layer.ownerName);
    }
    // A record, or a class that is still there though no longer Serializable, takes what it can.
    return SerialLayer.withoutHooks(layer.owner == null ? Object.class : layer.owner, layer.form, bind(layer));
  }

  /** Binds the stored fields that are still there, and passes over the rest unless one may have been renamed. */
  private Fields bind(StoredLayer layer) {
    if (layer.owner == null) {
      return layer.ownerName.startsWith("java.") ? layer.fields : matching.match(type, Fields.NONE, layer.fields, true);
    }
    Fields declared = new Fields(InstanceField.declaredBy(layer.owner));
    boolean hasNew = false;
    for (InstanceField field : declared.all) {
      hasNew |= !field.isTransient() && layer.fields.indexOf(field.name) < 0;
    }
    return matching.match(layer.owner, declared, layer.fields, !hasNew || Jdk.owns(layer.owner));
  }

  /** Each goes before the first layer of a class below its own. */
  private void addNoDataLayers() {
    int at = anatomy.layers.size();
    for (Class<?> owner : hierarchy.values()) {
      while (at > 0 && owner.isAssignableFrom(anatomy.layers.get(at - 1).owner)) {
        at--;
      }
      Layer layer = Anatomy.isSerializable(owner) && !isCovered(owner, false) ? SerialLayer.withoutData(owner) : null;
      if (layer != null) {
        anatomy.layers.add(at, layer);
      }
    }
  }

  /** The classes that are not Serializable and have state of which the stream says nothing. */
  private List<Class<?>> uncovered() {
    List<Class<?>> owners = new ArrayList<>(hierarchy.values());
    owners.removeIf(owner -> Anatomy.isSerializable(owner) || Policy.isStateless(owner) || isCovered(owner, true));
    return owners;
  }

  private void requireUncovered() {
    for (Class<?> owner : uncovered()) {
      if (!Jdk.owns(owner)) {
        matching.require(new Fields(InstanceField.declaredBy(owner)));
      } else if (!Anatomy.isSerializable(type)) {
        throw LoadFailure.changed(type, "the fields of " + owner.getName() + " are new");
      }
    }
  }

  private boolean isCovered(Class<?> owner, boolean plainCounts) {
    for (StoredLayer layer : stored) {
      boolean coversAbove = layer.kind == Kind.CONTAINER || layer.kind == Kind.CHOSEN_FIELDS;
      if (layer.owner != null && layer.parts.isEmpty() && (plainCounts || layer.kind != Kind.PLAIN)
          && (layer.owner == owner || coversAbove && owner.isAssignableFrom(layer.owner))) {
        return true;
      }
    }
    return false;
  }
}
