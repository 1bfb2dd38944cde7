package cloudpicklejx.explain;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.write.Nodes;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Goes back from each refused object, along every way that leads to it, to the first field of the application's. */
final class OffendingFields {
  private OffendingFields() {}

  /** By class name: the fields to leave out, so that none of the refused nodes is reached. */
  static Map<String, Set<String>> find(Nodes nodes, BitSet refused) {
    Map<String, Set<String>> offending = new TreeMap<>();
    Map<Object, List<Object>> holders = refused.isEmpty() ? Map.of() : holdersByObject(nodes);
    Deque<Object> work = new ArrayDeque<>();
    refused.stream().mapToObj(nodes::object).forEach(work::add);
    while (!work.isEmpty()) {
      Object held = work.pop();
      List<Object> itsHolders = holders.remove(held);
      for (Object holder : itsHolders == null ? List.of() : itsHolders) {
        List<String> fields = fieldsThatHold(holder, held);
        if (fields.isEmpty()) {
          work.add(holder);
        } else {
          offending.computeIfAbsent(holder.getClass().getName(), name -> new TreeSet<>()).addAll(fields);
        }
      }
    }
    return offending;
  }

  private static Map<Object, List<Object>> holdersByObject(Nodes nodes) {
    Map<Object, List<Object>> holders = new IdentityHashMap<>();
    for (int node = 1; node < nodes.size(); node++) {
      for (Object held : nodes.referredToBy(nodes.object(node))) {
        holders.computeIfAbsent(held, key -> new ArrayList<>(1)).add(nodes.object(node));
      }
    }
    return holders;
  }

  /** Lambdas and inner classes cannot do without the fields that the compiler gave them, so those do not count. */
  private static List<String> fieldsThatHold(Object holder, Object held) {
    List<String> names = new ArrayList<>();
    for (InstanceField field : InstanceField.allOf(holder.getClass())) {
      boolean isInSource =
          !field.declarer().isSynthetic() && !field.name.startsWith("this$") && !field.name.startsWith("val$");
      if (field.width == 0 && field.get(holder) == held && isInSource && !Jdk.owns(field.declarer())) {
        names.add(field.name);
      }
    }
    return names;
  }
}
