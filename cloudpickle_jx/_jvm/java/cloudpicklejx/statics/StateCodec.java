package cloudpicklejx.statics;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.io.Output;
import cloudpicklejx.read.RecordReader;
import cloudpicklejx.write.RecordWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The static state of some classes, as a record that nothing refers to.
 *
 * <p>For each class: its name, the length of the rest, a digest of its containers, and then fields up to an
 * empty name. A field is its name, whether it may describe those containers, and a {@link FlatState} value.
 */
final class StateCodec extends Codec {
  StateCodec() {
    super("#statics");
  }

  @Override
  public boolean isValue() {
    return true;
  }

  @Override
  public void write(Object object, RecordWriter out) {
    ClassState[] states = (ClassState[]) object;
    out.data.writeCount(states.length);
    out.writer.statics.isWritingState = true;
    for (ClassState state : states) {
      out.writeClass(state.type);
      int start = out.data.size();
      out.data.writeBits(0, 4);
      writeFields(state, out.writer.statics.finder, out.data);
      out.data.patch(start, out.data.size() - start - 4, 4);
    }
    out.writer.statics.isWritingState = false;
  }

  private static void writeFields(ClassState state, ConstantFinder finder, Output out) {
    ClassState.Sorted fields = state.sorted();
    boolean withNumbers = !fields.numbers.isEmpty() && state.cacheOrHandle(finder) == null;
    out.writeCount(withNumbers ? ContainerDigest.of(fields.containers) : 0);
    if (withNumbers) {
      for (StaticField field : fields.numbers) {
        writeField(field, true, out);
      }
    }
    for (StaticField field : fields.others) {
      writeField(field, false, out);
    }
    for (Map.Entry<StaticField, InstanceField[]> entry : fields.tunable.entrySet()) {
      Object constant = entry.getKey().get();
      if (constant != null && (entry.getKey().isFinal || constant.getClass() == state.type)
          && finder.holdsOnlySimpleState(constant)) {
        out.writeString(entry.getKey().name);
        out.writeCount(0);
        FlatState.writeFields(constant, entry.getValue(), out);
      }
    }
    out.writeString("");
  }

  private static void writeField(StaticField field, boolean isNumber, Output out) {
    Object held = field.width == 0 ? field.get() : null;
    if (FlatState.covers(held, 0)) {
      out.writeString(field.name);
      out.writeCount(isNumber ? 1 : 0);
      if (field.width == 0) {
        FlatState.write(held, out);
      } else {
        FlatState.writeBits(field.bits(), field.type, field.width, out);
      }
    }
  }

  /** Runs before any object is filled or any hook is called, so that those find the state in place. */
  @Override
  public Object create(RecordReader in) throws ReflectiveOperationException {
    StaticsReader statics = in.reader.statics;
    List<Class<?>> restored = new ArrayList<>(0);
    try {
      for (int left = in.readCount(); left > 0; left--) {
        Class<?> type = in.readClass();
        int length = (int) in.readBits(4);
        statics.initialize(type);
        if (statics.turns.begin(type, statics.isEligible(type), null) == Turns.Reason.NONE) {
          in.skip(length);
        } else {
          restore(type, in);
          restored.add(type);
        }
        // Asked now, while a load that has just had the turn is still reading.
        statics.takesElementsOf(type);
      }
    } finally {
      // All at once, so that loads on other threads do not give some of these classes another stream's state.
      for (Class<?> type : restored) {
        statics.turns.finish(type, true);
      }
    }
    return this;
  }

  /** A setting is replaced in its field. Anything else is changed within the object that the field holds. */
  private static boolean maySet(StaticField field, StaticsReader reader) {
    return FlatState.isSetting(field.type) && !field.isFinal || field.width == 0 && reader.mayChange(field.get());
  }

  private static void restore(Class<?> type, RecordReader in) throws ReflectiveOperationException {
    int digest = in.readCount();
    // A load from within the class's own initializer finds it not yet initialized.
    ClassState.Sorted fields = ClassState.of(type).sorted();
    boolean takesNumbers = fields != null && ContainerDigest.of(fields.containers) == digest;
    for (String name = in.readString(); !name.isEmpty(); name = in.readString()) {
      boolean isNumber = in.readCount() != 0;
      FlatState.Stored stored = new FlatState.Stored(in);
      StaticField field = StaticField.find(type, name);
      if (field != null && (takesNumbers || !isNumber) && maySet(field, in.reader.statics)) {
        if (field.type == type && field.get() == null && ClassState.of(type).isTunable(field)) {
          Singletons.callAccessor(field, Nest.of(type).accessorOf(field));
        }
        stored.restore(field, in.reader.classes);
      }
    }
  }
}
