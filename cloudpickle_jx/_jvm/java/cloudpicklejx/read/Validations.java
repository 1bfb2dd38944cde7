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

  /** As in the JDK, it goes first among those of its priority. */
  void add(ObjectInputValidation validation, int priority) {
    validations.computeIfAbsent(priority, key -> new ArrayDeque<>()).addFirst(validation);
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
