package cloudpicklejx.recipes;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A chain of calls that asks a library's factory for an object, with arguments read from that object.
 *
 * <p>It names an object only if the calls return that very object, so a recipe that no longer fits its
 * library does no harm.
 */
public final class Recipe {
  /** Each has a class's name, its calls, and whether it copies on failure, separated by tabs. */
  private static volatile String[] lines = {};

  /** The class whose static method is called first. */
  public final Class<?> factory;
  public final String[] methods;
  /** Whether a copy is to stand in where the calls fail on loading. */
  public final boolean copiesOnFailure;
  /** By call and argument: the names of the methods or fields that lead from the object to the argument. */
  private final String[][] argumentPaths;

  private Recipe(String text, boolean copiesOnFailure) {
    int start = text.lastIndexOf('.', text.indexOf('('));
    String[] calls = text.substring(start + 1).split("\\)\\.?");
    this.copiesOnFailure = copiesOnFailure;
    factory = Classes.lookUp(text.substring(0, start));
    methods = new String[calls.length];
    argumentPaths = new String[calls.length][];
    for (int i = 0; i < calls.length; i++) {
      methods[i] = calls[i].split("\\(")[0];
      argumentPaths[i] = calls[i].endsWith("(") ? new String[0] : calls[i].split("\\(")[1].split(", ");
    }
  }

  public static void register(String text) {
    lines = text.split("\n");
  }

  /** The recipes for a class and for its supertypes. */
  public static List<Recipe> covering(Class<?> type) {
    List<Recipe> found = new ArrayList<>();
    if (type != null && !Jdk.owns(type)) {
      String start = type.getName() + "\t";
      for (String line : lines) {
        Recipe recipe = line.startsWith(start) ? new Recipe(line.split("\t")[1], line.endsWith("True")) : null;
        if (recipe != null && recipe.factory != null) {
          found.add(recipe);
        }
      }
      found.addAll(covering(type.getSuperclass()));
      for (Class<?> each : type.getInterfaces()) {
        found.addAll(covering(each));
      }
    }
    return found;
  }

  /** Whether the calls return this very object. */
  public boolean returns(Object object) {
    try {
      return call(factory, methods, argumentsFor(object)) == object;
    } catch (Exception e) {
      // The factory cannot make such an object, so this one came from elsewhere.
      return false;
    } catch (Throwable e) {
      throw Access.unchecked(e);
    }
  }

  public Object[][] argumentsFor(Object object) throws Throwable {
    Object[][] arguments = new Object[methods.length][];
    for (int i = 0; i < methods.length; i++) {
      arguments[i] = new Object[argumentPaths[i].length];
      for (int j = 0; j < arguments[i].length; j++) {
        arguments[i][j] = object;
        for (String name : argumentPaths[i][j].split("\\.")) {
          arguments[i][j] = member(arguments[i][j], name);
        }
      }
    }
    return arguments;
  }

  public static Object call(Class<?> factory, String[] methods, Object[][] arguments) throws Throwable {
    Object result = method(factory, methods[0], arguments[0]).invokeWithArguments(arguments[0]);
    for (int i = 1; i < methods.length; i++) {
      result = method(result.getClass(), methods[i], arguments[i]).bindTo(result).invokeWithArguments(arguments[i]);
    }
    return result;
  }

  private static Object member(Object object, String name) throws Throwable {
    for (InstanceField field : InstanceField.allOf(object.getClass())) {
      if (field.name.equals(name) && field.width == 0) {
        return field.get(object);
      }
    }
    return method(object.getClass(), name, new Object[0]).invoke(object);
  }

  private static MethodHandle method(Class<?> type, String name, Object[] arguments) throws ReflectiveOperationException {
    for (Method method : type.getMethods()) {
      MethodType boxed = MethodType.methodType(void.class, method.getParameterTypes()).wrap();
      if (method.getName().equals(name) && boxed.parameterCount() == arguments.length
          && IntStream.range(0, arguments.length).allMatch(i -> boxed.parameterType(i).isInstance(arguments[i]))) {
        // The method is public, but the class that implements it need not be.
        return Access.lookup().unreflect(method);
      }
    }
    throw new NoSuchMethodException(type.getName() + "." + name);
  }
}
