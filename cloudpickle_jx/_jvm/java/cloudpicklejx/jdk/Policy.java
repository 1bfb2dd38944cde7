package cloudpicklejx.jdk;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codecs;
import java.io.Closeable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;

/** What may be copied field by field, and why the rest may not. */
public final class Policy {
  // JDK classes that are not Serializable are refused unless listed: many hide a handle to
  // something outside the heap.
  private static final Set<String> PLAIN_JDK_CLASSES =
      Set.of(
          "java.beans.PropertyChangeListenerProxy",
          "java.io.ByteArrayInputStream",
          "java.io.ByteArrayOutputStream",
          "java.io.CharArrayReader",
          "java.io.CharArrayWriter",
          "java.io.Reader",
          "java.io.StringReader",
          "java.io.StringWriter",
          "java.io.Writer",
          "java.lang.Object",
          "java.lang.Runtime$Version",
          "java.nio.file.attribute.FileTime",
          "java.util.AbstractList",
          "java.util.ArrayList$Itr",
          "java.util.ArrayList$ListItr",
          "java.util.ArrayList$SubList",
          "java.util.DoubleSummaryStatistics",
          "java.util.EventListenerProxy",
          "java.util.HexFormat",
          "java.util.ImmutableCollections$SubList",
          "java.util.IntSummaryStatistics",
          "java.util.KeyValueHolder",
          "java.util.LongSummaryStatistics",
          "java.util.Observable",
          "java.util.Optional",
          "java.util.OptionalDouble",
          "java.util.OptionalInt",
          "java.util.OptionalLong",
          "java.util.SplittableRandom",
          "java.util.SplittableRandom$AbstractSplittableGeneratorProxy",
          "java.util.StringJoiner",
          "java.util.StringTokenizer",
          "java.util.TimerTask",
          "java.util.concurrent.CountDownLatch",
          "java.util.concurrent.CyclicBarrier",
          "java.util.concurrent.CyclicBarrier$Generation",
          "java.util.concurrent.DelayQueue",
          "java.util.concurrent.atomic.AtomicMarkableReference",
          "java.util.concurrent.atomic.AtomicMarkableReference$Pair",
          "java.util.concurrent.atomic.AtomicStampedReference",
          "java.util.concurrent.atomic.AtomicStampedReference$Pair",
          "java.util.zip.Adler32",
          "java.util.zip.CRC32",
          "java.util.zip.CRC32C");
  private static final Set<String> PLAIN_JDK_PACKAGES =
      Set.of("java.time.format", "jdk.random", "jdk.internal.random", "jdk.internal.util.random");

  /** Serializable classes that are copied field by field. The JDK's hooks drop what is not Serializable. */
  private static final Set<String> CONTRACTS_IGNORED = ConcurrentHashMap.newKeySet();

  static {
    CONTRACTS_IGNORED.addAll(
        List.of(
            "java.beans.PropertyChangeSupport",
            "java.beans.VetoableChangeSupport",
            "java.util.EventObject",
            "javax.swing.AbstractAction",
            "javax.swing.event.EventListenerList",
            "javax.swing.tree.DefaultMutableTreeNode",
            "javax.swing.tree.DefaultTreeModel",
            "javax.swing.tree.DefaultTreeSelectionModel"));
  }

  private Policy() {}

  /** Whether all the fields that this class declares are copied, and its hooks are not run. */
  public static boolean ignoresContract(Class<?> owner) {
    return CONTRACTS_IGNORED.contains(owner.getName());
  }

  public static void ignoreContract(Class<?> owner) {
    if (CONTRACTS_IGNORED.add(owner.getName())) {
      Codecs.forgetAll();
    }
  }

  /** Refuses the kinds that no contract makes copyable. */
  public static void checkKind(Class<?> type) {
    if (type.getName().startsWith("org.jpype.")) {
      throw new Refusal("it belongs to JPype and points into this process's memory");
    }
    if (Thread.class.isAssignableFrom(type)) {
      throw new Refusal("a java.lang.Thread belongs to its process");
    }
    if (ClassLoader.class.isAssignableFrom(type)) {
      throw new Refusal("a java.lang.ClassLoader belongs to its JVM");
    }
  }

  /** Native methods and finalizers mean that some field is really a pointer or a handle. */
  public static void checkNoNativeState(Class<?> owner) {
    for (Method method : owner.getDeclaredMethods()) {
      if (Modifier.isNative(method.getModifiers())) {
        throw new Refusal(
            owner.getName() + " has native methods, so its fields may point outside the Java heap");
      }
      if (method.getName().equals("finalize") && method.getParameterCount() == 0) {
        throw new Refusal(
            owner.getName() + " has a finalizer, so a copy would release its resource twice");
      }
    }
  }

  /** Whether a JDK superclass has nothing to copy. AbstractMap only caches its views. */
  public static boolean isStateless(Class<?> owner) {
    return owner == AbstractMap.class || InstanceField.declaredBy(owner).isEmpty();
  }

  public static boolean isPlainJdkClass(Class<?> owner) {
    return PLAIN_JDK_CLASSES.contains(owner.getName())
        || PLAIN_JDK_PACKAGES.contains(owner.getPackageName())
        // Newer JDKs keep a StringReader's state in an anonymous Reader.
        || owner.getEnclosingClass() == java.io.Reader.class
        || isCollectionView(owner);
  }

  public static Refusal unknownJdkClass(Class<?> owner) {
    if (Executor.class.isAssignableFrom(owner)) {
      return new Refusal("an executor (" + owner.getName() + ") owns threads of this process");
    }
    if (Closeable.class.isAssignableFrom(owner)) {
      return new Refusal("an open file, stream or socket (" + owner.getName() + ") cannot be copied");
    }
    return new Refusal(
        owner.getName() + " is a JDK class that is not Serializable and not known to be safe to copy");
  }

  /** keySet(), values(), reversed() and their like hold only the collection that they show. */
  private static boolean isCollectionView(Class<?> owner) {
    if (!owner.getPackageName().startsWith("java.util")
        || !(Collection.class.isAssignableFrom(owner) || Map.class.isAssignableFrom(owner))) {
      return false;
    }
    for (InstanceField slot : InstanceField.declaredBy(owner)) {
      Class<?> held = slot.type();
      if (held != boolean.class
          && !Collection.class.isAssignableFrom(held)
          && !Map.class.isAssignableFrom(held)) {
        return false;
      }
    }
    return true;
  }
}
