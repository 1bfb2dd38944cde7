package cloudpicklejx.version2;

import static cloudpicklejx.classfile.Opcodes.*;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.objects.HookCode;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;

/** Tells the fields whose object a class's hooks may change from those whose object they only look at. */
final class ChangesByHooks extends HookCode {
  /** The JDK's methods that change nothing. Any other counts as changing its object. */
  private static final Pattern READS =
      Pattern.compile(
          "(get(?!And)|is|contains|to|unmodifiable|peek).*|size|length|iterator|stream|forEach|keySet|values|entrySet"
              + "|indexOf|hashCode|equals|lock|unlock|readLock|writeLock|newCondition|<init>");
  private static final Map<List<Class<?>>, HookCode> KNOWN = new ConcurrentHashMap<>();

  /** The classes on whose objects the code makes changes. */
  private final Set<Class<?>> changed = new HashSet<>();

  private ChangesByHooks(Class<?> hooked, Class<?> target) {
    super(hooked, target);
  }

  static ChangesByHooks of(Class<?> hooked, Class<?> target) {
    return (ChangesByHooks) KNOWN.computeIfAbsent(List.of(hooked, target), key -> new ChangesByHooks(hooked, target).followHooks());
  }

  @Override
  protected void note(int opcode, Class<?> owner, String name) {
    boolean isVirtual = opcode == INVOKEVIRTUAL || opcode == INVOKEINTERFACE || opcode == INVOKEDYNAMIC;
    if (opcode >= IASTORE && opcode <= SASTORE) {
      changed.add(Object[].class);
    } else if (owner != null && owner != Object.class && (opcode == PUTFIELD || isVirtual && !READS.matcher(name).matches())) {
      changed.add(owner);
    }
  }

  boolean mayChange(InstanceField field) {
    return assigned.contains(field.field)
        || mayChange.contains(field.field) && changed.stream().anyMatch(each -> mayLeadTo(field.type(), each));
  }

  /** An application's object, an array or a collection may hold the changed object at any depth. */
  private static boolean mayLeadTo(Class<?> type, Class<?> changed) {
    return type.isAssignableFrom(changed) || changed.isAssignableFrom(type)
        || (!Jdk.owns(type) || isContainer(type)) && isContainer(changed);
  }

  private static boolean isContainer(Class<?> type) {
    return type.isArray() || Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type);
  }
}
