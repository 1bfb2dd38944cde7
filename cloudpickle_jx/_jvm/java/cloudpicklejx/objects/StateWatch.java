package cloudpicklejx.objects;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Held;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.containers.Containers;
import cloudpicklejx.io.Memory;
import cloudpicklejx.jdk.RefusedCodec;
import cloudpicklejx.statics.Elements;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** Notes some fields of an object and all that they lead to, so as to tell later whether anything has changed. */
public final class StateWatch {
  private final List<State> states = new ArrayList<>();

  /** What one object holds, with no look inside the objects that it refers to. */
  public static final class State {
    final Object object;
    final List<InstanceField> fields;
    public final Object[] references;
    /** An array of primitives. */
    public final Object numbers;

    public State(Object object, List<InstanceField> fields) {
      this.object = object;
      this.fields = fields;
      if (object instanceof Object[] || Containers.holdsOwnElements(object)) {
        // A collection's own fields change when it is merely read, as it keeps the views that it hands out.
        references = Elements.of(object);
        numbers = null;
      } else {
        references = fields.stream().filter(field -> field.width == 0).map(field -> field.get(object)).toArray();
        numbers =
            object.getClass().isArray()
                ? Memory.duplicate(object)
                : fields.stream().filter(field -> field.width != 0).mapToLong(field -> field.bits(object)).toArray();
      }
    }

    boolean isCurrent() {
      State now = new State(object, fields);
      return Objects.deepEquals(numbers, now.numbers) && Held.areSame(references, now.references);
    }
  }

  public StateWatch(Object object, List<InstanceField> fields, RecordReader in) {
    Set<Object> seen = Held.identitySet(List.of(object));
    states.add(new State(object, fields));
    for (int i = 0; i < states.size(); i++) {
      for (Object held : states.get(i).references) {
        if (held != null && isCopied(in.codecOf(held.getClass())) && seen.add(held)) {
          states.add(new State(held, InstanceField.allOf(held.getClass())));
        }
      }
    }
  }

  public boolean seesChange() {
    return !states.stream().allMatch(State::isCurrent);
  }

  /** What goes by name or is refused, such as a logger or a thread, leads to the rest of the process. */
  private static boolean isCopied(Codec codec) {
    return !codec.isValue() && !(codec instanceof RefusedCodec);
  }
}
