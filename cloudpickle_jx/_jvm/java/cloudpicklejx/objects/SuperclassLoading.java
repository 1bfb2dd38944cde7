package cloudpicklejx.objects;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.objects.SuperclassLayer.Use;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Picks how the plain superclasses of one Serializable class are loaded, by what the hooks of a load do with them. */
final class SuperclassLoading {
  private final ObjectCodec described;
  private final Anatomy anatomy;
  private final Map<List<Class<?>>, Codec> byHooked = new ConcurrentHashMap<>();

  SuperclassLoading(ObjectCodec described) {
    this.described = described;
    anatomy = described.anatomy;
  }

  Codec beside(List<Class<?>> hooked) {
    return byHooked.computeIfAbsent(hooked, this::choose);
  }

  private Codec choose(List<Class<?>> hooked) {
    Use use = useBy(hooked);
    boolean needsConstructor = use != Use.NONE && use != Use.READ;
    if (!needsConstructor && !anatomy.hasSuperclassLayer()) {
      return described;
    }
    Anatomy result = anatomy.withSuperclasses(new SuperclassLayer(anatomy, use));
    if (!needsConstructor && isWhole() && !anatomy.isExternal()) {
      result.constructor = null;
    }
    return new ObjectCodec(result);
  }

  private Use useBy(List<Class<?>> hooked) {
    Class<?> base = anatomy.firstPlainSuperclass();
    HookCode own = HookCode.of(anatomy.type);
    List<HookCode> users = new ArrayList<>();
    for (Class<?> other : hooked) {
      // The hooks of another subclass mean their own object, unless that can hold one of this class.
      boolean mayReach = other != anatomy.type && (!base.isAssignableFrom(other) || HookCode.mayHold(other, anatomy.type));
      if (mayReach && hasAny(HookCode.of(other, anatomy.type).mayChange)) {
        users.add(HookCode.of(other, anatomy.type));
      }
    }
    boolean isLate = !users.isEmpty() || own.registersValidation || described.resolves();
    if (InstanceField.allOf(anatomy.type).stream().anyMatch(InstanceField::isTransient)) {
      HookCode constructor = HookCode.ofConstructor(base, anatomy.type);
      if (constructor.assigned.stream().anyMatch(field -> !isAbove(field) && Modifier.isTransient(field.getModifiers()))) {
        users.add(constructor);
      }
    }
    // Where the code does not show what becomes of the object, the hooks are watched.
    boolean isUnknown = own.isIncomplete || own.handsObjectOn && !mayBeRead(hooked);
    if (users.isEmpty() && !isUnknown && !hasAny(own.mayChange)) {
      return hasAny(own.read) ? Use.READ : Use.NONE;
    }
    users.add(own);
    boolean isDerivedFrom = users.stream().anyMatch(code -> hasAny(code.read) && !code.assigned.stream().allMatch(this::isAbove));
    // An object that is restored late has by then been hashed or sorted by what its constructor set.
    return isDerivedFrom || isLate && Anatomy.comparesByValue(anatomy.type) ? Use.DERIVED_FROM
        : isLate ? Use.MAY_CHANGE_LATER : Use.MAY_CHANGE;
  }

  /** Whether a hook, or a table that one puts the object in, may need the stored state of the superclasses. */
  private boolean mayBeRead(List<Class<?>> hooked) {
    boolean isKey = !Iterable.class.isAssignableFrom(anatomy.type) && !Map.class.isAssignableFrom(anatomy.type);
    return isKey && Anatomy.comparesByValue(anatomy.type)
        || Stream.concat(Stream.of(anatomy.type), hooked.stream()).anyMatch(other -> hasAny(HookCode.of(other, anatomy.type).read));
  }

  private boolean hasAny(Set<Field> fields) {
    return fields.stream().anyMatch(this::isAbove);
  }

  /** Whether one of the plain superclasses declares the field. */
  private boolean isAbove(Field field) {
    return field.getDeclaringClass().isAssignableFrom(anatomy.firstPlainSuperclass());
  }

  /** Whether the stream has every field of theirs. One that they have gained since is the constructor's to set. */
  private boolean isWhole() {
    long stored = anatomy.superclassFields().stream().filter(field -> field.isBound() && isAbove(field.field)).count();
    return stored == InstanceField.allOf(anatomy.firstPlainSuperclass()).size();
  }
}
