package cloudpicklejx.read;

import cloudpicklejx.LoadFailure;
import java.io.InvalidObjectException;
import java.io.ObjectInputValidation;
import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;

/** What hooks have asked to be run once the graph is whole, highest priority first. */
final class Validations {
  private final TreeMap<Integer, List<ObjectInputValidation>> validations = new TreeMap<>();

  void add(ObjectInputValidation validation, int priority) {
    validations.computeIfAbsent(priority, key -> new ArrayList<>()).add(validation);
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
