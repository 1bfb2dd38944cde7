package cloudpicklejx.statics;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import java.lang.reflect.Constructor;
import java.lang.reflect.Modifier;

/** Tells, by the structure of its class, a singleton's field from one that merely keeps track of an object. */
public final class Singletons {
  private Singletons() {}

  /** Whether an object of an application class that sits in this field is a singleton. */
  static boolean isSingleton(StaticField field, Class<?> type) {
    Class<?> top = Classes.topLevel(field.owner);
    boolean isInHolder = top != field.owner && field.owner.getEnclosingClass().isAssignableFrom(type);
    boolean isOwn = isInHolder || field.owner.isAssignableFrom(type);
    if (!isOwn && top != Classes.topLevel(type) || !field.isFinal && !Assignments.setOnlyOnce(field)) {
      return false;
    }
    if (isInHolder && StaticField.declaredBy(field.owner).size() == 1) {
      return true;
    }
    // A field that is emptied and filled again, like that of the current game, sees many objects.
    if (isOwn && isLazy(field) && !Assignments.clearAfterInitializer(field)) {
      return true;
    }
    return (isClosed(type) || isOwn && field.isFinal && !hasSiblings(field)) && Assignments.makeOnlyOnce(type);
  }

  /** Whether another static field of its class holds another object of the same declared type. */
  static boolean hasSiblings(StaticField field) {
    for (StaticField other : StaticField.declaredBy(field.owner)) {
      if (other.type == field.type && other.get() != null && other.get() != field.get()) {
        return true;
      }
    }
    return false;
  }

  private static boolean isLazy(StaticField field) {
    return !field.isFinal && Assignments.setAfterInitializer(field);
  }

  /** Has a lazy singleton made by its class's own method, if it has one. The field stays null if that fails. */
  public static void callAccessor(StaticField field) {
    String accessor = Assignments.accessorOf(field);
    try {
      if (accessor != null) {
        Access.lookup().unreflect(field.owner.getDeclaredMethod(accessor)).invoke();
      }
    } catch (OutOfMemoryError e) {
      throw e;
    } catch (Throwable e) {
      // It needs something that this JVM lacks, such as a file. A loaded copy does not.
    }
  }

  /** Whether only the code of its own top-level class can make objects of it. */
  public static boolean isClosed(Class<?> type) {
    boolean areAllPrivate = true;
    for (Constructor<?> each : type.getDeclaredConstructors()) {
      areAllPrivate &= each.isSynthetic() || Modifier.isPrivate(each.getModifiers());
    }
    return areAllPrivate || type.isAnonymousClass() || Modifier.isPrivate(type.getModifiers());
  }
}
