package cloudpicklejx.staticcodecs;

import cloudpicklejx.statics.StaticField;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** What a reader has to know of static fields before it makes any object of a batch. */
final class Preamble {
  final Map<StaticField, Long> counts = new LinkedHashMap<>();
  final Set<StaticField> settings = new LinkedHashSet<>();
  /** The fields that a {@link StaticState} in the batch has, each with the object that it held, or null. */
  final List<StaticField> taken = new ArrayList<>();

  final List<Object> held = new ArrayList<>();
  /** In pairs: an object's earlier self, which such a state has written, and the object as it is now. */
  final List<Object> changed = new ArrayList<>();
}
