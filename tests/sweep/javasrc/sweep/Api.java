package sweep;

import java.io.IOException;
import java.lang.reflect.*;
import java.util.*;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** What a caller can do with a library. Every list is sorted, so that a seed picks the same in each JVM. */
public final class Api {
  private static final Comparator<Member> BY_TEXT = Comparator.comparing(Object::toString);
  /** They answer differently for any two objects, or block. */
  private static final Set<String> SKIPPED = Set.of("hashCode", "getClass", "wait", "notify", "notifyAll", "finalize");

  final List<Class<?>> classes = new ArrayList<>();
  private final List<Member> makers = new ArrayList<>();
  private final Map<Class<?>, List<Member>> makersByType = new HashMap<>();
  private final Map<Class<?>, List<Method>> methodsByClass = new HashMap<>();

  public Api(String jar, String namePattern) throws IOException {
    try (JarFile file = new JarFile(jar)) {
      file.stream()
          .map(JarEntry::getName)
          .filter(entry -> entry.endsWith(".class"))
          .map(entry -> entry.substring(0, entry.lastIndexOf('.')).replace('/', '.'))
          .filter(name -> name.matches(namePattern))
          .sorted()
          .forEach(this::add);
    }
  }

  private void add(String name) {
    try {
      Class<?> type = Class.forName(name, false, Api.class.getClassLoader());
      if (Modifier.isPublic(type.getModifiers()) && !Throwable.class.isAssignableFrom(type)) {
        List<Member> own = makersIn(type);
        boolean isMade = own.stream().anyMatch(each -> !(each instanceof Field) && type.isAssignableFrom(resultOf(each)));
        if (isMade && !type.isEnum() && methodsOf(type).size() > 2) {
          classes.add(type);
        }
        makers.addAll(own);
      }
    } catch (ClassNotFoundException | LinkageError e) {
      // It needs a library that is optional.
    }
  }

  private static List<Member> makersIn(Class<?> type) {
    Stream<Member> statics =
        Stream.<Member>concat(Stream.of(type.getDeclaredMethods()), Stream.of(type.getDeclaredFields()))
            .filter(each -> has(each, Modifier.PUBLIC | Modifier.STATIC | (each instanceof Field ? Modifier.FINAL : 0)));
    Stream<Member> constructors = Modifier.isAbstract(type.getModifiers()) ? Stream.of() : Stream.of(type.getConstructors());
    return Stream.concat(statics, constructors).sorted(BY_TEXT).toList();
  }

  /** The constructors, factories and constants that give such an object. */
  List<Member> makersOf(Class<?> type) {
    return makersByType.computeIfAbsent(
        type, wanted -> makers.stream().filter(each -> wanted.isAssignableFrom(resultOf(each))).toList());
  }

  /** A method of a hidden class is called through the public class or interface that has it. */
  List<Method> methodsOf(Class<?> type) {
    return methodsByClass.computeIfAbsent(type, lowest -> {
      Map<String, Method> bySignature = new TreeMap<>();
      for (Deque<Class<?>> owners = new ArrayDeque<>(List.of(lowest)); !owners.isEmpty(); ) {
        Class<?> owner = owners.remove();
        Stream.concat(Stream.ofNullable(owner.getSuperclass()), Stream.of(owner.getInterfaces())).forEach(owners::add);
        Stream.of(Modifier.isPublic(owner.getModifiers()) ? owner.getDeclaredMethods() : new Method[0])
            .filter(each -> has(each, Modifier.PUBLIC) && !has(each, Modifier.STATIC) && !SKIPPED.contains(each.getName()))
            .sorted(BY_TEXT)
            .forEach(each -> bySignature.putIfAbsent(each.getName() + List.of(each.getParameterTypes()), each));
      }
      return List.copyOf(bySignature.values());
    });
  }

  private static boolean has(Member member, int modifiers) {
    return (member.getModifiers() & modifiers) == modifiers;
  }

  private static Class<?> resultOf(Member maker) {
    if (maker instanceof Field field) {
      return field.getType();
    }
    return maker instanceof Method method ? method.getReturnType() : maker.getDeclaringClass();
  }
}
