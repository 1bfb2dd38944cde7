package cloudpicklejx.objects;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;
import java.io.Externalizable;
import java.io.ObjectStreamClass;
import java.io.ObjectStreamField;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;

/** A Serializable class's own fields and hooks, or the whole of an Externalizable. */
public final class SerialLayer extends Layer {
  /** The fields as this JVM's class declares them. */
  public final Fields declared;
  /** The fields as the stream has them. */
  public final Fields fields;
  /** Whether a hook wrote the layer, as a list of tokens. Otherwise it is just the fields. */
  public final boolean tokens;

  private final boolean external;
  private final long version;
  private final MethodHandle writeObject;
  private final MethodHandle readObject;

  public SerialLayer(Class<?> owner) {
    super(owner);
    ObjectStreamClass contract = ObjectStreamClass.lookup(owner);
    List<InstanceField> slots = new ArrayList<>();
    for (ObjectStreamField field : contract.getFields()) {
      // serialPersistentFields may name fields that only the hooks know.
      InstanceField real = InstanceField.find(owner, field.getName());
      boolean bound = real != null && real.type() == field.getType();
      slots.add(bound ? real : new InstanceField(field.getName(), field.getType().getName()));
    }
    declared = new Fields(slots);
    fields = declared;
    version = contract.getSerialVersionUID();
    external = Externalizable.class.isAssignableFrom(owner);
    boolean hooked = !external && !Anatomy.isRecord(owner);
    writeObject = hooked ? Access.hook(owner, "writeObject") : null;
    readObject = hooked ? Access.hook(owner, "readObject") : null;
    tokens = external || writeObject != null;
  }

  private SerialLayer(SerialLayer local, Fields fields, boolean tokens) {
    super(local.owner);
    this.fields = fields;
    this.tokens = tokens;
    declared = local.declared;
    version = local.version;
    external = local.external;
    writeObject = local.writeObject;
    readObject = local.readObject;
  }

  public boolean isEmpty() {
    return fields.slots.length == 0 && !tokens && readObject == null;
  }

  @Override
  public void write(Object object, RecordWriter out) throws Throwable {
    if (!tokens) {
      fields.write(object, out);
      return;
    }
    HookOutput stream = new HookOutput(this, object, out);
    if (external) {
      ((Externalizable) object).writeExternal(stream);
    } else {
      writeObject.invoke(object, (java.io.ObjectOutputStream) stream);
    }
    stream.end();
  }

  /** Sets the fields ahead of the hook, so that keys in a cycle already hash as they will. */
  @Override
  public void fill(Object shell, RecordReader in) {
    if (!tokens) {
      fields.fill(shell, in);
      return;
    }
    RecordReader inside = in.enterTokens();
    if (inside.readBits(1) == HookOutput.DEFAULT_FIELDS) {
      fields.fill(shell, inside);
    }
  }

  @Override
  public void finish(Object shell, RecordReader in) throws Throwable {
    if (!needsFinish()) {
      fields.prepare(in);
      return;
    }
    HookInput stream = new HookInput(this, shell, tokens ? in.enterTokens() : in);
    if (external) {
      ((Externalizable) shell).readExternal(stream);
    } else if (readObject != null) {
      readObject.invoke(shell, (java.io.ObjectInputStream) stream);
    } else {
      stream.defaultReadObject();
    }
    stream.end();
  }

  @Override
  public boolean needsFinish() {
    return tokens || readObject != null;
  }

  @Override
  public void describe(Output out) {
    out.writeBits(version, 8);
    out.writeCount(external ? 2 : tokens ? 1 : 0);
    fields.describe(out);
  }

  @Override
  public Layer adapt(Input stored) {
    long was = stored.readBits(8);
    if (was != version) {
      throw LoadFailure.changed(owner, "its serialVersionUID was " + was + " and is now " + version);
    }
    int form = stored.readCount();
    if ((form == 2) != external) {
      throw LoadFailure.changed(owner, "it is Externalizable on one side only");
    }
    // A stored value may go unused only where the class says how it migrates.
    boolean mayDrop = readObject != null || Classes.isJdk(owner);
    return new SerialLayer(this, declared.adapt(owner, stored, false, mayDrop), form != 0);
  }
}
