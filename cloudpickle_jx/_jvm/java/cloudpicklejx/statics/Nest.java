package cloudpicklejx.statics;

import static cloudpicklejx.classfile.Opcodes.ACONST_NULL;
import static cloudpicklejx.classfile.Opcodes.GETSTATIC;
import static cloudpicklejx.classfile.Opcodes.GOTO;
import static cloudpicklejx.classfile.Opcodes.IFNONNULL;
import static cloudpicklejx.classfile.Opcodes.IFNULL;
import static cloudpicklejx.classfile.Opcodes.INVOKESTATIC;
import static cloudpicklejx.classfile.Opcodes.INVOKEVIRTUAL;
import static cloudpicklejx.classfile.Opcodes.NEW;
import static cloudpicklejx.classfile.Opcodes.PUTSTATIC;

import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.CodeText;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/**
 * Where the code of a top-level class and its nested classes makes objects and sets static fields.
 *
 * <p>Reflection cannot tell a lazy singleton from a field that keeps the latest instance: both are a
 * static field of the class's own type. The code can, because only a singleton's field is set once.
 */
final class Nest {
  private static final ClassValue<Nest> BY_TOP_LEVEL_CLASS =
      new ClassValue<>() {
        @Override
        protected Nest computeValue(Class<?> type) {
          return new Nest(type);
        }
      };

  /** By what an instruction makes, sets or calls: a class, or a class, a dot and a member. */
  private final Map<String, List<Site>> sites = new HashMap<>();

  private final Set<String> classNames = new HashSet<>();
  /** The static fields that a method other than an initializer sets to null. */
  private final Set<String> cleared = new HashSet<>();

  /** One instruction. */
  private static final class Site {
    String owner;
    String signature;
    int modifiers;
    /** The static fields that are known to be null when it runs. */
    final Set<String> nullFields = new HashSet<>();
  }

  private Nest(Class<?> top) {
    read(internalName(top), internalName(top) + "$", top.getClassLoader());
  }

  static Nest of(Class<?> type) {
    return BY_TOP_LEVEL_CLASS.get(topLevel(type));
  }

  static Class<?> topLevel(Class<?> type) {
    try {
      return type.getEnclosingClass() == null ? type : topLevel(type.getEnclosingClass());
    } catch (LinkageError e) {
      // Obfuscators leave nested classes whose outer class is gone.
      return type;
    }
  }

  /** Whether the nest makes objects of a class only as it initializes a class or fills a null field. */
  boolean makesOnlyOnce(Class<?> type) {
    return allRunOnce(internalName(type), null, 0);
  }

  /** Whether the nest sets a field only as it initializes a class, or when the field is null. */
  boolean setsOnlyOnce(StaticField field) {
    return allRunOnce(key(field), key(field), 0);
  }

  boolean clears(StaticField field) {
    return cleared.contains(key(field));
  }

  boolean setsLazily(StaticField field) {
    return sites.getOrDefault(key(field), List.of()).stream().anyMatch(site -> !site.signature.startsWith("<clinit>"));
  }

  /** The name of a static method of the field's class that fills the field and takes no argument, or null. */
  String accessorOf(StaticField field) {
    for (Site site : sites.getOrDefault(key(field), List.of())) {
      if (site.nullFields.contains(key(field)) && site.owner.equals(internalName(field.owner))
          && site.signature.contains("()")) {
        return site.signature.substring(0, site.signature.indexOf('('));
      }
    }
    return null;
  }

  private boolean allRunOnce(String target, String nullField, int depth) {
    List<Site> found = sites.getOrDefault(target, List.of());
    return !found.isEmpty() && depth < 4 && found.stream().allMatch(site -> runsOnce(site, nullField, depth));
  }

  private boolean runsOnce(Site site, String nullField, int depth) {
    return site.signature.startsWith("<clinit>")
        || (nullField == null ? !site.nullFields.isEmpty() : site.nullFields.contains(nullField))
        || Modifier.isPrivate(site.modifiers) && allRunOnce(site.owner + "." + site.signature, nullField, depth + 1);
  }

  private void read(String name, String nestedPrefix, ClassLoader loader) {
    ClassFile file = classNames.add(name) ? ClassFile.find(name, loader) : null;
    if (file == null) {
      return;
    }
    for (String signature : file.methodSignatures()) {
      if ((file.modifiers(signature) & (Modifier.ABSTRACT | Modifier.NATIVE)) == 0) {
        readMethod(file, signature);
      }
    }
    for (int constant = 1; constant < file.constantCount(); constant++) {
      if (file.tag(constant) == ClassFile.CLASS && file.text(constant).startsWith(nestedPrefix)) {
        read(file.text(constant), nestedPrefix, loader);
      } else if (file.tag(constant) == ClassFile.METHOD_HANDLE) {
        // A method reference may be called at any time.
        int member = file.second(constant);
        addSite(file.nameOf(member).equals("<init>") ? file.ownerOf(member) : methodKey(file, member), file, "", 0);
      }
    }
  }

  private void readMethod(ClassFile file, String signature) {
    ByteBuffer code = ByteBuffer.wrap(file.instructions(signature));
    List<Integer> starts = new ArrayList<>();
    for (int at = 0; at < code.limit(); at += CodeText.length(code, at)) {
      starts.add(at);
    }
    int modifiers = file.modifiers(signature);
    TreeMap<Integer, Site> byPosition = new TreeMap<>();
    int previous = 0;
    for (int at : starts) {
      int opcode = code.get(at) & 0xFF;
      String target = null;
      if (opcode == NEW) {
        target = file.text(code.getChar(at + 1));
      } else if (opcode == PUTSTATIC && previous != ACONST_NULL) {
        target = fieldKey(file, code.getChar(at + 1));
      } else if (opcode == PUTSTATIC && !signature.startsWith("<clinit>")) {
        cleared.add(fieldKey(file, code.getChar(at + 1)));
      } else if (opcode >= INVOKEVIRTUAL && opcode <= INVOKESTATIC) {
        target = methodKey(file, code.getChar(at + 1));
      }
      if (target != null) {
        byPosition.put(at, addSite(target, file, signature, modifiers));
      }
      previous = opcode;
    }
    // An instance method that fills a null field keeps track of its own object.
    for (int i = 0; i < starts.size() && Modifier.isStatic(modifiers); i++) {
      int[] range = (code.get(starts.get(i)) & 0xFF) == GETSTATIC ? rangeWhileNull(code, starts, i) : null;
      Map<Integer, Site> inside = range == null ? Map.of() : byPosition.subMap(range[0], range[1]);
      if (inside.keySet().stream().map(at -> code.get(at) & 0xFF)
          .anyMatch(opcode -> opcode == NEW || opcode == INVOKESTATIC)) {
        String field = fieldKey(file, code.getChar(starts.get(i) + 1));
        inside.values().forEach(site -> site.nullFields.add(field));
      }
    }
  }

  /** The positions of the code that runs only if the field that instruction {@code i} reads is null. */
  private static int[] rangeWhileNull(ByteBuffer code, List<Integer> starts, int i) {
    int test = i + 1;
    while (test <= i + 3 && movesReference(code.get(starts.get(test)) & 0xFF)) {
      test++;
    }
    int at = starts.get(test);
    int opcode = code.get(at) & 0xFF;
    int target = opcode == IFNULL || opcode == IFNONNULL ? at + code.getShort(at + 1) : 0;
    if (target <= at) {
      return null;
    }
    if (opcode == IFNONNULL) {
      return new int[] {at, target};
    }
    // The other branch must leave before it reaches this one.
    int last = starts.get(starts.indexOf(target) - 1);
    int leaving = code.get(last) & 0xFF;
    if (leaving == GOTO) {
      return new int[] {target, Math.max(target, last + code.getShort(last + 1))};
    }
    boolean returnsOrThrows = leaving == 176 || leaving == 177 || leaving == 191;
    return returnsOrThrows ? new int[] {target, code.limit()} : null;
  }

  /** aload, astore and dup, with which double-checked locking keeps the field in a variable. */
  private static boolean movesReference(int opcode) {
    return opcode == 25 || opcode >= 42 && opcode <= 45 || opcode == 58 || opcode >= 75 && opcode <= 78 || opcode == 89;
  }

  private Site addSite(String target, ClassFile file, String signature, int modifiers) {
    Site site = new Site();
    site.owner = file.name;
    site.signature = signature;
    site.modifiers = modifiers;
    sites.computeIfAbsent(target, key -> new ArrayList<>()).add(site);
    return site;
  }

  private static String internalName(Class<?> type) {
    return type.getName().replace('.', '/');
  }

  private static String key(StaticField field) {
    return internalName(field.owner) + "." + field.name;
  }

  private static String fieldKey(ClassFile file, int member) {
    return file.ownerOf(member) + "." + file.nameOf(member);
  }

  private static String methodKey(ClassFile file, int member) {
    return fieldKey(file, member) + file.descriptorOf(member);
  }
}
