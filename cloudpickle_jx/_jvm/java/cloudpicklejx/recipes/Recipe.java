package cloudpicklejx.recipes;

import cloudpicklejx.Jdk;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * A chain of calls that asks a library's factory for an object, with arguments read from that object.
 *
 * <p>It names an object only if the calls return that very object, so a recipe that no longer fits its
 * library does no harm.
 */
public final class Recipe {
  private static final Pattern CALL = Pattern.compile("\\.([\\w$]+)\\(([^)]*)\\)");
  /** By class name. They are parsed only once their class is met. */
  private static final Map<String, List<String[]>> LINES = new HashMap<>();

  private static Classes classes;

  private final String factoryName;
  private final String[] methods;
  /** By call and argument: the names of the methods or fields that lead from the object to the argument. */
  private final String[][] argumentPaths;

  private final boolean copiesOnFailure;

  /** The calls that return one object. */
  public static final class Match {
    public final Class<?> factory;
    public final String[] methods;
    public final Object[][] arguments;
    /** Whether a copy is to stand in where the calls fail on loading. */
    public final boolean copiesOnFailure;

    private Match(Recipe recipe, Object[][] arguments) {
      factory = recipe.factory();
      methods = recipe.methods;
      copiesOnFailure = recipe.copiesOnFailure;
      this.arguments = arguments;
    }
  }

  private Recipe(String calls, boolean copiesOnFailure) {
    this.copiesOnFailure = copiesOnFailure;
    MatchResult[] found = CALL.matcher(calls).results().toArray(MatchResult[]::new);
    factoryName = calls.substring(0, found[0].start());
    methods = new String[found.length];
    argumentPaths = new String[found.length][];
    for (int i = 0; i < found.length; i++) {
      methods[i] = found[i].group(1);
      argumentPaths[i] = found[i].group(2).isEmpty() ? new String[0] : found[i].group(2).split(", ");
    }
  }

  /** Each line has a class's name, its calls, and whether it copies on failure, separated by tabs. */
  public static synchronized void register(Classes finder, String lines) {
    classes = finder;
    for (String line : lines.split("\n")) {
      String[] parts = line.split("\t");
      LINES.computeIfAbsent(parts[0], name -> new ArrayList<>()).add(parts);
    }
  }

  /** The recipes for a class and for its supertypes. */
  public static synchronized List<Recipe> covering(Class<?> type) {
    List<Recipe> found = new ArrayList<>();
    if (type != null && !Jdk.owns(type)) {
      for (String[] parts : LINES.getOrDefault(type.getName(), List.of())) {
        Recipe recipe = new Recipe(parts[1], Boolean.parseBoolean(parts[2]));
        if (classes.has(recipe.factoryName)) {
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

  /** The class whose static method is called first. */
  public Class<?> factory() {
    return classes.find(factoryName);
  }

  /** The calls that return this very object, or null. */
  public Match match(Object object) {
    try {
      Object[][] arguments = new Object[methods.length][];
      for (int i = 0; i < methods.length; i++) {
        arguments[i] = new Object[argumentPaths[i].length];
        for (int j = 0; j < arguments[i].length; j++) {
          arguments[i][j] = follow(object, argumentPaths[i][j]);
        }
      }
      return call(factory(), methods, arguments) == object ? new Match(this, arguments) : null;
    } catch (Exception e) {
      // The factory cannot make such an object, so this one came from elsewhere.
      return null;
    }
  }

  public static Object call(Class<?> factory, String[] methods, Object[][] arguments) throws Exception {
    Object result = null;
    for (int i = 0; i < methods.length; i++) {
      result = invoke(i == 0 ? factory : result.getClass(), result, methods[i], arguments[i]);
    }
    return result;
  }

  private static Object follow(Object start, String path) throws Exception {
    Object reached = start;
    for (String name : path.split("\\.")) {
      InstanceField field =
          InstanceField.allOf(reached.getClass()).stream().filter(each -> each.name.equals(name) && each.width == 0)
              .findFirst().orElse(null);
      reached = field != null ? field.get(reached) : invoke(reached.getClass(), reached, name, new Object[0]);
    }
    return reached;
  }

  private static Object invoke(Class<?> type, Object receiver, String name, Object[] arguments) throws Exception {
    for (Method method : type.getMethods()) {
      if (method.getName().equals(name) && accepts(method, arguments)) {
        // The method is public, but the class that implements it need not be.
        MethodHandle handle = Access.lookup().unreflect(method);
        try {
          return (Modifier.isStatic(method.getModifiers()) ? handle : handle.bindTo(receiver))
              .invokeWithArguments(arguments);
        } catch (Exception | Error e) {
          throw e;
        } catch (Throwable e) {
          throw Access.unchecked(e);
        }
      }
    }
    throw new NoSuchMethodException(type.getName() + "." + name);
  }

  private static boolean accepts(Method method, Object[] arguments) {
    MethodType boxed = MethodType.methodType(void.class, method.getParameterTypes()).wrap();
    return boxed.parameterCount() == arguments.length
        && IntStream.range(0, arguments.length).allMatch(i -> boxed.parameterType(i).isInstance(arguments[i]));
  }
}
