package cloudpicklejx.objects;

import cloudpicklejx.Jdk;
import cloudpicklejx.LoadFailure;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.Layer;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.io.Output;
import java.io.Externalizable;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;

/** A Serializable class's own fields and hooks, or the whole of an Externalizable. */
final class SerialLayer extends Layer {
  /** What a record holds of the layer. Streams hold the ordinals. */
  enum Form {
    FIELDS,
    /** The tokens of a writeObject. */
    HOOK,
    /** The tokens of a writeExternal. */
    EXTERNAL
  }

  private static final MethodType WRITES = MethodType.methodType(void.class, Object.class, ObjectOutputStream.class);
  private static final MethodType READS = MethodType.methodType(void.class, Object.class, ObjectInputStream.class);

  /** The fields as this JVM's class declares them, and as the stream has them. */
  final Fields declared;
  final Fields fields;
  final Form form;
  final long version;
  /** By declared field; null if none is unshared. */
  private final boolean[] unshared;
  private final MethodHandle writeObject;
  private final MethodHandle readObject;

  SerialLayer(Class<?> owner) {
    super(owner, Kind.SERIAL);
    ObjectStreamClass contract = ObjectStreamClass.lookup(owner);
    List<InstanceField> found = new ArrayList<>();
    boolean[] flags = new boolean[contract.getFields().length];
    boolean anyUnshared = false;
    for (ObjectStreamField field : contract.getFields()) {
      // serialPersistentFields may name fields that only the hooks know.
      InstanceField real = InstanceField.find(owner, field.getName());
      anyUnshared |= flags[found.size()] = field.isUnshared();
      boolean isBound = real != null && real.type() == field.getType();
      found.add(isBound ? real : new InstanceField(field.getName(), field.getType().getName()));
    }
    fields = declared = new Fields(found);
    unshared = anyUnshared ? flags : null;
    version = contract.getSerialVersionUID();
    boolean isExternal = Externalizable.class.isAssignableFrom(owner);
    boolean mayHook = !isExternal && !Anatomy.isRecord(owner);
    writeObject = mayHook ? hook(owner, "writeObject", WRITES) : null;
    readObject = mayHook ? hook(owner, "readObject", READS) : null;
    form = isExternal ? Form.EXTERNAL : writeObject != null ? Form.HOOK : Form.FIELDS;
  }

  private SerialLayer(Class<?> owner, Fields declared, Fields fields, Form form, MethodHandle readObject) {
    super(owner, Kind.SERIAL);
    this.declared = declared;
    this.fields = fields;
    this.form = form;
    this.readObject = readObject;
    version = 0;
    unshared = null;
    writeObject = null;
  }

  private static MethodHandle hook(Class<?> owner, String name, MethodType type) {
    MethodHandle hook = Access.hook(owner, name);
    return hook == null ? null : hook.asType(type);
  }

  /** This class's layer, as it reads what an earlier version of the class wrote. */
  SerialLayer reading(long storedVersion, Form storedForm, Fields stored, FieldMatching matching) {
    if (storedVersion != version) {
      // The class no longer vouches for old streams, so the user has to, field by field.
      matching.require(declared);
      if (!matching.isMigrated(owner)) {
        matching.changes.needsConsent(owner, "its serialVersionUID was " + storedVersion + " and is now " + version);
      }
    }
    if ((storedForm == Form.EXTERNAL) != (form == Form.EXTERNAL)) {
      throw LoadFailure.changed(owner, "it is Externalizable on one side only");
    }
    // A stored value may go unused only where the class says how it migrates.
    boolean mayDrop = readObject != null && storedVersion == version || Jdk.owns(owner);
    return new SerialLayer(owner, declared, matching.match(owner, declared, stored, mayDrop), storedForm, readObject);
  }

  /** Reads stored fields with no hook run. */
  static SerialLayer withoutHooks(Class<?> owner, Form storedForm, Fields fields) {
    return new SerialLayer(owner, fields, fields, storedForm, null);
  }

  /** For a Serializable superclass that the stream knows nothing of. Null unless it has a hook for that case. */
  static SerialLayer withoutData(Class<?> owner) {
    try {
      int modifiers = owner.getDeclaredMethod("readObjectNoData").getModifiers();
      if (!Modifier.isPrivate(modifiers) || Modifier.isStatic(modifiers)) {
        return null;
      }
    } catch (NoSuchMethodException e) {
      return null;
    }
    MethodHandle hook = MethodHandles.dropArguments(Access.declaredMethod(owner, "readObjectNoData"), 1, ObjectInputStream.class);
    return new SerialLayer(owner, Fields.NONE, Fields.NONE, Form.FIELDS, hook.asType(READS));
  }

  boolean isEmpty() {
    return fields.all.length == 0 && !hasHook();
  }

  boolean hasHook() {
    return form != Form.FIELDS || readObject != null;
  }

  boolean hasReadHook() {
    return readObject != null || form == Form.EXTERNAL;
  }

  boolean isUnshared(int field) {
    return unshared != null && unshared[field];
  }

  @Override
  public void write(Object object, RecordWriter out) throws Throwable {
    if (form == Form.FIELDS) {
      writeFields(object, out);
      return;
    }
    HookOutput stream = out.shared(HookOutput.class);
    stream.begin(this, object);
    try {
      if (form == Form.EXTERNAL) {
        ((Externalizable) object).writeExternal(stream);
      } else {
        writeObject.invokeExact(object, (ObjectOutputStream) stream);
        if (readObject == null && !stream.hasWrittenFields()) {
          // Nothing will read what the hook wrote in their place.
          stream.defaultWriteObject();
        }
      }
    } catch (Exception e) {
      throw refusalForHook(owner, e);
    } finally {
      stream.end();
    }
  }

  /** What to throw when a writing hook has thrown. */
  static Exception refusalForHook(Class<?> owner, Exception error) {
    if (error instanceof Refusal || Jdk.owns(owner)) {
      return error;
    }
    String cure = "cloudpickle_jx.copy_by_fields(\"" + owner.getName() + "\") copies its fields, and runs none of its hooks";
    return Refusal.ofThrown(error, cure);
  }

  void writeFields(Object object, RecordWriter out) {
    if (unshared == null) {
      fields.write(object, out);
      return;
    }
    for (int i = 0; i < unshared.length; i++) {
      InstanceField field = fields.all[i];
      writeField(i, field.width == 0 ? field.get(object) : null, field.width == 0 ? 0 : field.bits(object), out);
    }
  }

  void writeField(int index, Object value, long bits, RecordWriter out) {
    if (fields.all[index].width != 0) {
      out.data.writeBits(bits, fields.all[index].width);
    } else if (isUnshared(index)) {
      out.writeUnshared(value);
    } else {
      out.writeReference(value);
    }
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    if (form == Form.FIELDS) {
      fields.fill(shell, in);
      return;
    }
    RecordReader inside = in.enterTokens();
    int token = (int) inside.readBits(1);
    // With no hook to read it, whatever was written ahead of the fields is passed over.
    while (!hasReadHook() && (token == HookOutput.BYTES || token == HookOutput.OBJECT)) {
      inside.skip(token == HookOutput.BYTES ? inside.readBits(4) : 0);
      inside.skipReferences(token == HookOutput.OBJECT ? 1 : 0);
      token = (int) inside.readBits(1);
    }
    if (token == HookOutput.DEFAULT_FIELDS || token == HookOutput.PUT_FIELDS && !hasReadHook()) {
      fields.fill(shell, inside);
    }
  }

  @Override
  public void finish(Object shell, RecordReader in) throws Throwable {
    if (form == Form.FIELDS && readObject == null) {
      fields.prepare(in);
      return;
    }
    HookInput stream = in.shared(HookInput.class);
    stream.begin(this, shell, form == Form.FIELDS ? in : in.enterTokens());
    if (form == Form.EXTERNAL) {
      ((Externalizable) shell).readExternal(stream);
    } else if (readObject != null) {
      readObject.invokeExact(shell, (ObjectInputStream) stream);
    }
    stream.end();
  }

  /** For a layer with no hook to read it: sets each field as soon as the fields are finished. */
  void land(Object shell, RecordReader in) throws IOException {
    HookInput stream = in.shared(HookInput.class);
    stream.begin(this, shell, form == Form.FIELDS ? in : in.enterTokens());
    if (stream.skipToFields()) {
      stream.defaultReadObject();
    }
    stream.end();
  }

  @Override
  public boolean needsFinish() {
    return hasReadHook();
  }

  @Override
  public void describe(Output out) {
    out.writeBits(version, 8);
    out.writeCount(form.ordinal());
    fields.describe(out);
  }
}
