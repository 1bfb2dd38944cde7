package cloudpicklejx.staticcodecs;

import cloudpicklejx.statics.Assignments;
import cloudpicklejx.statics.Elements;
import cloudpicklejx.statics.Holdings;
import cloudpicklejx.statics.Place;
import cloudpicklejx.statics.StaticField;
import cloudpicklejx.statics.StaticObjects;
import cloudpicklejx.statics.UsedFields;
import cloudpicklejx.statics.Values;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Which static fields a {@link StaticState} is of. */
public final class Scope {
  /** The classes and interfaces that make an object a random generator. */
  private static final Set<String> GENERATORS =
      Set.of(
          "java.util.Random", "java.util.SplittableRandom", "java.util.random.RandomGenerator",
          "org.apache.commons.math3.random.RandomGenerator", "org.apache.commons.rng.UniformRandomProvider",
          "org.hipparchus.random.RandomGenerator");

  /** Of classes and packages. */
  final String[] names;
  /** The fields to leave out, with or without their class's name. */
  final String[] without;

  public Scope(String[] names, String[] without) {
    this.names = names;
    this.without = without;
  }

  /** Initializes a class that the user has named, and returns its name and those of its supertypes. */
  public static String[] namesFor(Class<?> type) {
    StaticField.initialize(type);
    return Holdings.applicationTypesOf(type).stream().map(Class::getName).toArray(String[]::new);
  }

  /** Those of the initialized classes that are named, or lie in a class or a package that is. */
  public StaticField[] fields() {
    List<StaticField> fields = new ArrayList<>();
    for (Class<?> type : names.length == 0 ? List.<Class<?>>of() : Holdings.classes()) {
      String name = type.getName();
      if (Arrays.stream(names).anyMatch(each -> name.equals(each) || name.startsWith(each + ".")
          || name.startsWith(each + "$"))) {
        fields.addAll(Arrays.asList(StaticField.declaredBy(type)));
      }
    }
    // Its state is the operating system's, and a secret.
    fields.removeIf(field -> field.isFinal && field.width == 0 && field.get() instanceof SecureRandom);
    fields.removeIf(field -> Arrays.stream(without).anyMatch(each -> ("." + field).endsWith("." + each)));
    return sorted(fields);
  }

  /** The counters, settings and singletons of these classes, generators aside. */
  public static StaticField[] fieldsForWorker(Class<?>[] lookedUp) {
    StaticObjects known = new StaticObjects();
    Set<StaticField> fields = new HashSet<>();
    Set<String> names = new HashSet<>();
    for (Class<?> type : lookedUp) {
      Holdings.applicationTypesOf(type).forEach(each -> names.add(each.getName()));
    }
    for (Class<?> type : Holdings.classes()) {
      boolean isLookedUp = names.contains(type.getName());
      // A singleton may sit in a nested class that is there only to hold it.
      boolean mayHold = isLookedUp || names.contains(type.getName().replaceFirst("\\$[^$]+$", ""));
      for (StaticField field : mayHold ? StaticField.declaredBy(type) : new StaticField[0]) {
        if (canChange(field, known) && (isLookedUp && isSetting(field, known) || holdsSingleton(field, known))) {
          fields.add(field);
        }
      }
      for (StaticField field : isLookedUp ? known.usedBy(type).countedUp : Set.<StaticField>of()) {
        if (!UsedFields.mayIndex(field)) {
          fields.add(field);
        }
      }
    }
    // What an initializer has worked out from a setting depends on when it ran, which the worker cannot repeat.
    Set<StaticField> settings = new HashSet<>(fields);
    settings.removeIf(field -> field.isFinal || holdsSingleton(field, known));
    for (Class<?> type : settings.isEmpty() ? List.<Class<?>>of() : Holdings.classes()) {
      if (names.contains(type.getName())
          && UsedFields.readByInitializer(type).stream().anyMatch(read -> read.owner != type
          && settings.contains(read))) {
        fields.addAll(Arrays.asList(StaticField.declaredBy(type)));
      }
    }
    fields.removeIf(field -> field.width == 0 && field.get() != null && isGenerator(field.get().getClass()));
    return sorted(fields);
  }

  private static boolean isSetting(StaticField field, StaticObjects known) {
    if (field.width == 0 && field.get() != null && Elements.isContainer(field.get().getClass())
        && Assignments.of(field.owner).fillFromArgument(field)) {
      return true;
    }
    return UsedFields.isSettable(field)
        && !(field.isFinal && (field.get() instanceof Enum || known.includes(field.get())));
  }

  public static boolean holdsSingleton(StaticField field, StaticObjects known) {
    return field.width == 0 && field.get() != null && known.isSingleton(field.get())
        && known.placeOf(field.get()).field == field;
  }

  /** Whether a field, or the object in it, can come to differ from what its class's initializer makes. */
  public static boolean canChange(StaticField field, StaticObjects known) {
    if (!field.isFinal || field.width != 0) {
      return !field.isFinal;
    }
    Object held = field.get();
    if (held instanceof Enum) {
      return ((Enum<?>) held).getDeclaringClass() == field.owner && hasState(held, known);
    }
    boolean isNamed = held != null && known.includes(held) && known.placeOf(held).kind == Place.Kind.RECIPE;
    return Reach.isData(held) && !isNamed && !known.isValue(held);
  }

  /** Whether the fields of an enum constant or another constant can change, or lead to something that can. */
  public static boolean hasState(Object constant, StaticObjects known) {
    return Arrays.stream(Values.of(constant.getClass()).fields).anyMatch(
        field -> Values.canChange(field) || field.width == 0 && Reach.isData(field.get(constant))
            && !known.isValue(field.get(constant)) && !known.includes(field.get(constant)));
  }

  private static boolean isGenerator(Class<?> type) {
    return type != null && (GENERATORS.contains(type.getName()) || isGenerator(type.getSuperclass())
        || Arrays.stream(type.getInterfaces()).anyMatch(Scope::isGenerator));
  }

  private static StaticField[] sorted(Collection<StaticField> fields) {
    return fields.stream().sorted(Comparator.comparing(StaticField::toString)).toArray(StaticField[]::new);
  }
}
