package cloudpicklejx.statics;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.access.Access;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.regex.Pattern;

/** Tells a singleton's field from one that merely keeps track of an object. */
final class Singletons {
  private static final Pattern USUAL_NAME =
      Pattern.compile("(?i)_?(s|m|our|the|unique|single|shared)?_?(instance|singleton)_?|MODULE\\$");

  private Singletons() {}

  /** Whether an object of an application class that sits in this field is a singleton. */
  static boolean isSingleton(StaticField field, Class<?> type) {
    if (!field.isFinal && !Nest.of(field.owner).setsOnlyOnce(field)) {
      return false;
    }
    Class<?> top = Nest.topLevel(field.owner);
    boolean isAtHome = top == Nest.topLevel(type) || top.isAssignableFrom(type);
    // A field that is emptied and filled again, like that of the current game, sees many objects.
    boolean staysFilled = isLazy(field) && !Nest.of(field.owner).clears(field);
    return hasUsualName(field)
        || staysFilled && (field.owner.isAssignableFrom(type) || isHolder(field.owner, type))
        || isHolder(field.owner, type) && StaticField.declaredBy(field.owner).length == 1
        || (field.isFinal || isAtHome) && isClosed(type) && Nest.of(type).makesOnlyOnce(type);
  }

  static boolean hasUsualName(StaticField field) {
    return USUAL_NAME.matcher(field.name).matches();
  }

  static boolean isLazy(StaticField field) {
    return !field.isFinal && Nest.of(field.owner).setsLazily(field);
  }

  /** Has a lazy singleton made by its class's own method, if it has one. */
  static void callAccessor(StaticField field, String accessor) {
    try {
      if (accessor != null) {
        Access.lookup().unreflect(field.owner.getDeclaredMethod(accessor)).invoke();
      }
    } catch (Throwable e) {
      throw LoadFailure.during(field.owner.getName(), e);
    }
  }

  private static boolean isHolder(Class<?> owner, Class<?> type) {
    return owner != type && Nest.topLevel(owner) != owner && owner.getEnclosingClass() == type;
  }

  /** Whether only its own nest can make objects of it. */
  private static boolean isClosed(Class<?> type) {
    return type.isAnonymousClass()
        || Modifier.isPrivate(type.getModifiers())
        || hasOnlyPrivateConstructors(type);
  }

  static boolean hasOnlyPrivateConstructors(Class<?> type) {
    return Arrays.stream(type.getDeclaredConstructors())
        .allMatch(each -> each.isSynthetic() || Modifier.isPrivate(each.getModifiers()));
  }
}
