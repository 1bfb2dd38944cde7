package cloudpicklejx.statics;

import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.io.IntList;
import cloudpicklejx.lambdas.LambdaCodec;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Which fields of one constant travel with it, and so which codec writes it. */
final class ConstantState {
  /** Null if a load could not get at the constant, which is then copied or refused like any object. */
  final Codec codec;
  /** The positions of the fields that travel. */
  final IntList carried = new IntList();
  /** Whether those are all of them, so that a loader which has no such object yet can be given one. */
  final boolean isWhole;
  /** Whether a part that cannot be copied keeps the others behind too, since they may describe it. */
  final boolean staysBehind;

  ConstantState(Object constant, Place place, ConstantFinder finder, Predicate<Object> canWrite) {
    ConstantFields fields = ConstantFields.of(constant.getClass());
    boolean isPlain = fields.values.isPlain;
    boolean isRefused = !(constant instanceof Enum) && StaticsWriter.isRefused(constant);
    isWhole = place.kind == Place.Kind.LAZY && isPlain && !isRefused && takeAll(constant, fields.values, canWrite);
    if (isRefused || !isPlain) {
      staysBehind = isRefused || !canWrite.test(Values.twinOf(constant));
    } else {
      staysBehind = !isWhole && !takeChanging(constant, fields, finder, canWrite);
    }
    if (staysBehind) {
      carried.clear();
    }
    if (place.kind == Place.Kind.LAZY && !isWhole && Nest.of(place.field.owner).accessorOf(place.field) == null) {
      codec = null;
    } else if (!isPlain && !staysBehind) {
      codec = SingletonCodec.WITH_TWIN;
    } else if (carried.size() > 0 || place.kind == Place.Kind.LAZY) {
      codec = SingletonCodec.WITH_FIELDS;
    } else {
      codec = constant instanceof Enum ? null : ConstantCodec.INSTANCE;
    }
  }

  private boolean takeAll(Object constant, Values values, Predicate<Object> canWrite) {
    for (int i = 0; i < values.fields.length; i++) {
      InstanceField field = values.fields[i];
      if (values.isTransient(i) || field.width == 0 && !isWritable(field.get(constant), canWrite)) {
        return false;
      }
    }
    IntStream.range(0, values.fields.length).forEach(carried::add);
    return true;
  }

  private boolean takeChanging(Object constant, ConstantFields fields, ConstantFinder finder,
      Predicate<Object> canWrite) {
    for (int position : fields.changing) {
      InstanceField field = fields.values.fields[position];
      if (field.width == 0) {
        Object part = field.get(constant);
        if (fields.values.isFinal(position) && isLoadersOwn(part, finder)) {
          continue;
        }
        if (!isWritable(part, canWrite)) {
          return false;
        }
      }
      carried.add(position);
    }
    return true;
  }

  /**
   * Whether the object in a final field is best left as the loader's initializer made it. Text that
   * differs there has come from a property, the environment or a file, and may be a secret.
   */
  private static boolean isLoadersOwn(Object part, ConstantFinder finder) {
    return finder.isValue(part)
        || LambdaCodec.isLambda(part.getClass())
        || !finder.isConstant(part) && (StaticsWriter.isRefused(part) || !Holdings.finalFieldsWith(part).isEmpty());
  }

  private static boolean isWritable(Object part, Predicate<Object> canWrite) {
    return part == null || Values.isScalar(part.getClass()) && !(part instanceof Class) || canWrite.test(part);
  }
}
