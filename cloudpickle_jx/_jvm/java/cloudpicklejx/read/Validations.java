package cloudpicklejx.read;

import cloudpicklejx.LoadFailure;
import java.io.InvalidObjectException;
import java.io.ObjectInputValidation;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.TreeMap;

/** What hooks have asked to be run once the graph is whole, highest priority first. */
final class Validations {
  private final TreeMap<Integer, Deque<ObjectInputValidation>> validations = new TreeMap<>();

  /** @param goesFirst among those of its priority, as in the JDK; in format version 1 it goes last */
  void add(ObjectInputValidation validation, int priority, boolean goesFirst) {
    Deque<ObjectInputValidation> equals = validations.computeIfAbsent(priority, key -> new ArrayDeque<>());
    if (goesFirst) {
      equals.addFirst(validation);
    } else {
      equals.addLast(validation);
    }
  }

  void run() {
    while (!validations.isEmpty()) {
      for (ObjectInputValidation validation : validations.pollLastEntry().getValue()) {
        try {
          validation.validateObject();
        } catch (InvalidObjectException e) {
          throw LoadFailure.during(validation.getClass().getName(), e);
        }
      }
    }
  }
}
