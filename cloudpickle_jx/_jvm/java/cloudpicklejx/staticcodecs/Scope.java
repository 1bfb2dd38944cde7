package cloudpicklejx.staticcodecs;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.access.LeftOut;
import cloudpicklejx.codec.ScalarCodec;
import cloudpicklejx.statics.Assignments;
import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.Holdings;
import cloudpicklejx.statics.Place;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.UsedFields;
import cloudpicklejx.statics.Values;
import java.io.Serializable;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which fields a {@link StaticState} is of. */
public final class Scope {
  /** The classes and interfaces that make an object a random generator. */
  private static final Set<String> GENERATORS =
      Set.of(
          "java.util.Random", "java.util.SplittableRandom", "java.util.random.RandomGenerator",
          "org.apache.commons.math3.random.RandomGenerator", "org.apache.commons.rng.UniformRandomProvider",
          "org.hipparchus.random.RandomGenerator");

  private Scope() {}

  /** Those of the initialized classes that are named, or lie in a class or a package that is. */
  public static StaticField[] fieldsUnder(String[] names) {
    Set<String> wanted = new HashSet<>(Arrays.asList(names));
    List<StaticField> fields = new ArrayList<>();
    for (Class<?> type : Holdings.classes()) {
      String name = type.getName();
      while (!name.isEmpty() && !wanted.contains(name)) {
        name = name.substring(0, Math.max(0, Math.max(name.lastIndexOf('.'), name.lastIndexOf('$'))));
      }
      fields.addAll(name.isEmpty() ? List.of() : StaticField.declaredBy(type));
    }
    // Its state is the operating system's, and a secret.
    fields.removeIf(field -> field.isFinal && field.get() instanceof SecureRandom);
    return fields.toArray(new StaticField[0]);
  }

  /** The counters, settings and singletons of these classes, generators aside. */
  public static StaticField[] fieldsForWorker(Class<?>[] lookedUp) {
    StaticObjects known = new StaticObjects();
    Set<Class<?>> types = new HashSet<>();
    Arrays.stream(lookedUp).forEach(type -> types.addAll(Holdings.applicationTypesOf(type)));
    types.removeIf(type -> !StaticField.isInitialized(type));
    Set<StaticField> fields = new HashSet<>();
    // A singleton may sit in a nested class that is there only to hold it.
    for (StaticField field : fieldsUnder(types.stream().map(Class::getName).toArray(String[]::new))) {
      if (canChange(field, known) && (holdsSingleton(field, known) || types.contains(field.owner) && isSetting(field, known))) {
        fields.add(field);
      }
    }
    Set<StaticField> settings = new HashSet<>(fields);
    settings.removeIf(field -> field.isFinal || holdsSingleton(field, known));
    for (Class<?> type : types) {
      UsedFields.of(type).countedUp.stream().filter(field -> !UsedFields.mayIndex(field)).forEach(fields::add);
      // What an initializer has worked out from a setting depends on when it ran, which the worker cannot repeat.
      if (UsedFields.initializerReads(type, settings)) {
        fields.addAll(StaticField.declaredBy(type));
      }
    }
    fields.removeIf(field -> field.get() != null && isGenerator(field.get().getClass()));
    return fields.toArray(new StaticField[0]);
  }

  private static boolean isGenerator(Class<?> type) {
    return type != null && (GENERATORS.contains(type.getName()) || isGenerator(type.getSuperclass())
        || Arrays.stream(type.getInterfaces()).anyMatch(Scope::isGenerator));
  }

  private static boolean isSetting(StaticField field, StaticObjects known) {
    Object held = field.get();
    return held != null && Elements.isContainer(held.getClass()) && Assignments.fillFromArgument(field)
        || UsedFields.isSettable(field) && !(field.isFinal && (held instanceof Enum || known.includes(held)));
  }

  public static boolean holdsSingleton(StaticField field, StaticObjects known) {
    return known.isSingleton(field.get()) && known.placeOf(field.get()).field == field;
  }

  /** Whether a field, or the object in it, can come to differ from what its class's initializer makes. */
  public static boolean canChange(StaticField field, StaticObjects known) {
    return !field.isFinal || hasState(field.get(), known) || known.isSingleton(field.get())
        || !partsOf(field, known).isEmpty();
  }

  private static boolean hasState(Object object, StaticObjects known) {
    return Reach.isData(object) && !known.isValue(object) && !known.includes(object);
  }

  /** If the field's object loads as the loader's own, as an enum constant does: those of its fields that have state. */
  static List<StaticField> partsOf(StaticField field, StaticObjects known) {
    Object held = field.get();
    List<StaticField> parts = new ArrayList<>();
    boolean loadsAsOwn = held instanceof Enum
        ? field.isFinal && ((Enum<?>) held).getDeclaringClass() == field.owner
        : field.isFinal && known.kindOf(held) == Place.Kind.CONSTANT || known.isSingleton(held) && resolvesWithoutState(held);
    LeftOut leftOut = loadsAsOwn ? LeftOut.ofObject(held) : null;
    for (InstanceField part : loadsAsOwn ? Values.of(held.getClass()).comparedFields() : List.<InstanceField>of()) {
      if ((Values.canChange(part) || hasState(Values.get(part, held), known)) && (leftOut == null || !leftOut.covers(part))) {
        parts.add(field.part(part));
      }
    }
    return parts;
  }

  /** The final numbers and text of a constant that goes by name. Its initializer may make others in another JVM. */
  static List<StaticField> finalValuesOf(StaticField field, StaticObjects known) {
    List<StaticField> values = new ArrayList<>();
    if (field.isFinal && known.kindOf(field.get()) == Place.Kind.CONSTANT && !Classes.isLambda(field.get().getClass())) {
      Values.of(field.get().getClass()).comparedFields().forEach(part -> values.add(field.part(part)));
    }
    values.removeIf(part -> !part.isFinal || !ScalarCodec.holdsOnlyValues(part.type));
    return values;
  }

  /** A readResolve that returns the singleton drops the copy's state, unless a writing hook has a way to pass it on. */
  static boolean resolvesWithoutState(Object singleton) {
    Class<?> type = singleton.getClass();
    return Values.of(type).isPlain && singleton instanceof Serializable && Access.hook(type, "readResolve") != null
        && Access.hook(type, "writeObject") == null && Access.hook(type, "writeReplace") == null;
  }
}
