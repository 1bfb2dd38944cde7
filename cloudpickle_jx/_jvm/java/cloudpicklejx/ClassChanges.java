package cloudpicklejx;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** How the application's classes differ from those that a stream describes, and the calls of migrate that say so. */
public final class ClassChanges {
  private final Map<String, OfClass> byClass = new LinkedHashMap<>();
  /** The JDK's classes differ from one JDK to the next, which no call of migrate mends. */
  boolean concernsJdk;

  private static final class OfClass {
    final Set<String> details = new LinkedHashSet<>();
    /** These three hold Python source. */
    final Set<String> renamed = new LinkedHashSet<>();
    final Set<String> added = new LinkedHashSet<>();
    final Set<String> dropped = new LinkedHashSet<>();
    boolean canMigrate = true;
  }

  private OfClass of(Class<?> type) {
    concernsJdk |= Jdk.owns(type);
    return byClass.computeIfAbsent(type.getName(), name -> new OfClass());
  }

  public void gone(Class<?> owner, String field) {
    of(owner).details.add("its field " + field + " is gone");
    of(owner).dropped.add(quoted(field));
  }

  public void isNew(Class<?> owner, String field, String typeName) {
    of(owner).details.add("its field " + field + " is new");
    of(owner).added.add(quoted(field) + ": " + zeroOf(typeName));
  }

  public void retyped(Class<?> owner, String field, String was, String now) {
    of(owner).details.add("its field " + field + " was " + was + " and is now " + now);
    of(owner).dropped.add(quoted(field));
    of(owner).added.add(quoted(field) + ": " + zeroOf(now));
  }

  public ClassChanges constantGone(Class<?> owner, String constant) {
    of(owner).details.add("its " + (owner.isEnum() ? "enum " : "") + "constant " + constant + " is gone");
    of(owner).renamed.add(quoted(constant) + ": " + quoted("<its name today>"));
    return this;
  }

  /** A change that any call of migrate for the class accepts. */
  public void needsConsent(Class<?> owner, String detail) {
    of(owner).details.add(detail);
  }

  ClassChanges beyondMigration(Class<?> owner, String detail) {
    of(owner).details.add(detail);
    of(owner).canMigrate = false;
    return this;
  }

  void addAll(ClassChanges other) {
    other.byClass.forEach((name, theirs) -> {
      OfClass ours = byClass.computeIfAbsent(name, absent -> theirs);
      ours.details.addAll(theirs.details);
      ours.renamed.addAll(theirs.renamed);
      ours.added.addAll(theirs.added);
      ours.dropped.addAll(theirs.dropped);
      ours.canMigrate &= theirs.canMigrate;
    });
  }

  public boolean isEmpty() {
    return byClass.isEmpty();
  }

  @Override
  public String toString() {
    List<String> lines = new ArrayList<>();
    List<String> calls = new ArrayList<>();
    boolean mayBeRenamed = false;
    for (Map.Entry<String, OfClass> entry : byClass.entrySet()) {
      OfClass each = entry.getValue();
      lines.add(
          "Java class " + entry.getKey() + " has changed since the stream was written: " + String.join("; ", each.details)
              + (concernsJdk ? "" : each.canMigrate ? "." : ". Load it with the version of the class that wrote it."));
      if (each.canMigrate && !concernsJdk) {
        calls.add(
            "    cloudpickle_jx.migrate(" + quoted(entry.getKey()) + argument(", renamed={", each.renamed, "}")
                + argument(", added={", each.added, "}") + argument(", dropped=[", each.dropped, "]") + ")");
        mayBeRenamed |= !each.added.isEmpty() && !each.dropped.isEmpty();
      }
    }
    if (!calls.isEmpty()) {
      lines.add("Before the load, say how the old objects map to today's, with values of your own:");
      lines.addAll(calls);
    }
    if (mayBeRenamed) {
      lines.add("A field that was only renamed keeps its value if you give it as renamed={\"old\": \"new\"} instead.");
    }
    return String.join("\n", lines);
  }

  private static String argument(String opening, Set<String> items, String closing) {
    return items.isEmpty() ? "" : opening + String.join(", ", items) + closing;
  }

  /** The names come from a stream, and the line is made to be run. */
  private static String quoted(String name) {
    return '"' + name.replace("\\", "\\\\").replace("\"", "\\\"").replaceAll("\\p{C}", "?") + '"';
  }

  private static String zeroOf(String typeName) {
    switch (typeName) {
      case "boolean": return "False";
      case "char": return "\"\\0\"";
      case "byte": case "short": case "int": case "long": return "0";
      case "float": case "double": return "0.0";
      default: return "None";
    }
  }
}
