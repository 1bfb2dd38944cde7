package cloudpicklejx.objects;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.containers.Containers;
import cloudpicklejx.io.Input;
import cloudpicklejx.jdk.Policy;
import cloudpicklejx.objects.Layer.Kind;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Fits the layers that a stream describes to this JVM's class.
 *
 * <p>A plain class must be as it was. A Serializable one may have changed as the serialization
 * specification allows: it may have gained fields, and gained or lost superclasses.
 */
final class StoredLayout {
  private final Class<?> type;
  private final Anatomy anatomy;
  /** The class and its superclasses by name, from the top down. */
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
    /** For an inherited layer: its plain classes. */
    final List<StoredLayer> parts = new ArrayList<>();
  }

  StoredLayout(Class<?> type, Input description) {
    this.type = type;
    anatomy = new Anatomy(type);
    List<Class<?>> owners = new ArrayList<>();
    for (Class<?> owner = type; owner != null; owner = owner.getSuperclass()) {
      owners.add(0, owner);
    }
    for (Class<?> owner : owners) {
      hierarchy.put(owner.getName(), owner);
    }
    for (int left = description.readCount(); left > 0; left--) {
      stored.add(parse(description));
    }
  }

  private StoredLayer parse(Input in) {
    StoredLayer layer = new StoredLayer();
    layer.ownerName = in.readString();
    layer.owner = hierarchy.get(layer.ownerName);
    layer.kind = Kind.values()[in.readCount()];
    if (layer.kind == Kind.SERIAL) {
      layer.version = in.readBits(8);
      layer.form = SerialLayer.Form.values()[in.readCount()];
    }
    if (layer.kind == Kind.INHERITED) {
      for (int left = in.readCount(); left > 0; left--) {
        layer.parts.add(parse(in));
      }
    } else if (layer.kind != Kind.CONTAINER && layer.kind != Kind.LISTENERS) {
      layer.fields = Fields.stored(in);
    }
    return layer;
  }

  Codec codec() {
    for (StoredLayer layer : stored) {
      boolean wasPlain = layer.kind == Kind.PLAIN;
      if (layer.owner == type && (wasPlain || layer.kind == Kind.SERIAL) && wasPlain == Anatomy.isSerializable(type)) {
        throw LoadFailure.changed(type, "it is Serializable on one side only");
      }
      if (layer.owner == type && layer.kind == Kind.SERIAL && Anatomy.isRecord(type)) {
        return ChangedRecordCodec.reading(type, layer.form, layer.fields);
      }
    }
    if (Anatomy.isSerializable(type)) {
      addSerializableLayers();
    } else {
      for (StoredLayer layer : stored) {
        anatomy.layers.add(exactly(layer));
      }
      Class<?> added = firstUncovered();
      if (added != null) {
        throw LoadFailure.changed(type, "the fields of " + added.getName() + " are new");
      }
    }
    anatomy.findReplacingHooks();
    return new ObjectCodec(anatomy);
  }

  private Layer exactly(StoredLayer layer) {
    if (layer.owner == null) {
      throw LoadFailure.changed(type, "the fields that " + layer.ownerName + " gave it are gone or have moved");
    }
    if (layer.kind == Kind.CONTAINER) {
      return Containers.storedLayer(layer.owner);
    }
    if (layer.kind == Kind.LISTENERS) {
      return new ListenersLayer(layer.owner);
    }
    if (layer.kind == Kind.SERIAL) {
      throw LoadFailure.changed(layer.owner, "it is Serializable on one side only");
    }
    Fields declared = new Fields(InstanceField.declaredBy(layer.owner));
    if (layer.kind == Kind.CHOSEN_FIELDS) {
      return new PlainLayer(
          layer.owner, layer.kind, Containers.chosenFields(layer.owner).adapt(layer.owner, layer.fields, true, false));
    }
    return new PlainLayer(layer.owner, layer.kind, declared.adapt(layer.owner, layer.fields, true, false));
  }

  private void addSerializableLayers() {
    List<StoredLayer> plain = new ArrayList<>();
    StoredLayer inherited = null;
    boolean isPlainUnchanged = true;
    boolean hasTokens = false;
    for (StoredLayer layer : stored) {
      if (layer.kind == Kind.PLAIN) {
        plain.add(layer);
        isPlainUnchanged &=
            layer.owner != null && !Anatomy.isSerializable(layer.owner)
                && new Fields(InstanceField.declaredBy(layer.owner)).equalStored(layer.fields);
      } else if (layer.kind == Kind.INHERITED) {
        inherited = layer;
      } else {
        anatomy.layers.add(layer.kind == Kind.SERIAL ? serial(layer) : exactly(layer));
        hasTokens |=
            layer.kind == Kind.SERIAL && layer.form != SerialLayer.Form.FIELDS && !layer.ownerName.startsWith("java");
      }
    }
    if (!anatomy.isExternal()) {
      addNoDataLayers();
    }
    Constructor<?> constructor =
        anatomy.isExternal() ? Anatomy.externalConstructor(type) : anatomy.inheritedConstructor();
    boolean hasPlainApplicationClass = !Classes.isJdk(anatomy.firstPlainSuperclass());
    if (constructor != null && (inherited != null || !isPlainUnchanged || hasTokens && hasPlainApplicationClass)) {
      anatomy.constructor = constructor;
      if (inherited != null) {
        anatomy.layers.add(inheritedLayer(inherited.parts, true));
      } else if (!plain.isEmpty()) {
        anatomy.layers.add(0, inheritedLayer(plain, false));
      }
      return;
    }
    if (inherited != null) {
      throw LoadFailure.changed(anatomy.firstPlainSuperclass(), "its constructor without arguments is gone");
    }
    for (int i = 0; i < plain.size(); i++) {
      anatomy.layers.add(i, exactly(plain.get(i)));
    }
    Class<?> added = firstUncovered();
    if (anatomy.isExternal() || added != null) {
      anatomy.constructor = constructor;
    }
    if (added != null && constructor == null && !Classes.isJdk(added)) {
      throw LoadFailure.changed(type, "the fields of " + added.getName() + " are new");
    }
  }

  private Layer serial(StoredLayer layer) {
    if (layer.owner != null && Anatomy.isSerializable(layer.owner)) {
      return new SerialLayer(layer.owner).reading(layer.version, layer.form, layer.fields);
    }
    if (layer.form == SerialLayer.Form.EXTERNAL) {
      throw LoadFailure.changed(type, "the fields that " + layer.ownerName + " gave it are gone or have moved");
    }
    // A class that is still there, though no longer Serializable, takes what it can.
    return SerialLayer.orphan(layer.owner == null ? Object.class : layer.owner, layer.form, bind(layer));
  }

  /** Binds the stored fields that are still there, and passes over the rest unless one may have been renamed. */
  private Fields bind(StoredLayer layer) {
    if (layer.owner == null) {
      return layer.fields;
    }
    Fields declared = new Fields(InstanceField.declaredBy(layer.owner));
    boolean hasNew = false;
    for (InstanceField field : declared.all) {
      hasNew |= !field.isTransient() && layer.fields.indexOf(field.name) < 0;
    }
    return declared.adapt(layer.owner, layer.fields, false, !hasNew || Classes.isJdk(layer.owner));
  }

  private Layer inheritedLayer(List<StoredLayer> parts, boolean hasMarks) {
    List<PlainLayer> bound = new ArrayList<>();
    for (StoredLayer part : parts) {
      bound.add(new PlainLayer(part.owner == null ? Object.class : part.owner, Kind.PLAIN, bind(part)));
    }
    return new InheritedLayer(anatomy.firstPlainSuperclass(), bound, hasMarks);
  }

  /** Each goes before the first layer of a class below its own. */
  private void addNoDataLayers() {
    for (Class<?> owner : hierarchy.values()) {
      Layer layer = Anatomy.isSerializable(owner) && !isCovered(owner, false) ? NoDataLayer.of(owner) : null;
      int at = 0;
      while (layer != null && at < anatomy.layers.size() && !owner.isAssignableFrom(anatomy.layers.get(at).owner)) {
        at++;
      }
      if (layer != null) {
        anatomy.layers.add(at, layer);
      }
    }
  }

  /** The first class that is not Serializable and has state of which the stream says nothing, or null. */
  private Class<?> firstUncovered() {
    for (Class<?> owner : hierarchy.values()) {
      if (!Anatomy.isSerializable(owner) && !Policy.isStateless(owner) && !isCovered(owner, true)) {
        return owner;
      }
    }
    return null;
  }

  private boolean isCovered(Class<?> owner, boolean plainCounts) {
    for (StoredLayer layer : stored) {
      boolean coversAbove = layer.kind == Kind.CONTAINER || layer.kind == Kind.CHOSEN_FIELDS;
      if (layer.owner != null && layer.kind != Kind.INHERITED && (plainCounts || layer.kind != Kind.PLAIN)
          && (layer.owner == owner || coversAbove && owner.isAssignableFrom(layer.owner))) {
        return true;
      }
    }
    return false;
  }
}
