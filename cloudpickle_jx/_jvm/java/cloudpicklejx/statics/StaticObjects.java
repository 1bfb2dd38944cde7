package cloudpicklejx.statics;

/** Tells which objects are constants or singletons. It remembers its answers, so each dump or copy makes its own. */
public final class StaticObjects {
  private final ConstantFinder finder = new ConstantFinder();

  /** False for most classes: none of their objects is a constant or a singleton, enum constants aside. */
  public boolean mayInclude(Class<?> type) {
    return finder.mayBeConstant(type);
  }

  /** Whether it is a constant or a singleton. */
  public boolean includes(Object object) {
    return finder.isConstant(object);
  }

  public boolean isSingleton(Object object) {
    Place place = mayInclude(object.getClass()) ? finder.placeOf(object) : null;
    return place != null && !(object instanceof Enum)
        && (place.kind == Place.Kind.EAGER || place.kind == Place.Kind.LAZY);
  }

  /** Whether a static final field of an application class holds it, whatever it is. */
  public boolean isInFinalField(Object object) {
    finder.catchUp();
    return !Holdings.finalFieldsWith(object).isEmpty();
  }
}
