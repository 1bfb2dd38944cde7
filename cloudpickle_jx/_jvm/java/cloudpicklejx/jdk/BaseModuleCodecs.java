package cloudpicklejx.jdk;

import static cloudpicklejx.jdk.PartsCodec.parts;

import cloudpicklejx.Jdk;
import cloudpicklejx.LoadFailure;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.RecordReader;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Field;
import java.lang.reflect.GenericDeclaration;
import java.lang.reflect.Member;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.lang.reflect.Type;
import java.lang.reflect.TypeVariable;
import java.lang.reflect.WildcardType;
import java.security.MessageDigest;
import java.util.AbstractSet;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The classes of java.base that are built again from their parts. */
final class BaseModuleCodecs {
  static final String PREFIX = "#base:";
  /** The entry set of a TreeMap's range. Its fields cache a size that a rebuilt map would not outdate. */
  static final String RANGE_ENTRIES = PREFIX + "range-entries";

  private static final List<String> MATCHER_STATE =
      List.of(
          "from", "to", "first", "last", "oldLast", "lastAppendPosition", "hitEnd", "requireEnd",
          "transparentBounds", "anchoringBounds");

  static final List<PartsCodec<?>> ALL =
      List.of(
          new PartsCodec<>(PREFIX + "matcher", Matcher.class, BaseModuleCodecs::split, BaseModuleCodecs::matcher),
          new PartsCodec<>(PREFIX + "digest", MessageDigest.class, BaseModuleCodecs::split, BaseModuleCodecs::digest),
          new PartsCodec<>(PREFIX + "handle", MethodHandle.class, BaseModuleCodecs::split, BaseModuleCodecs::handle),
          new PartsCodec<>(
              RANGE_ENTRIES,
              AbstractSet.class,
              entries -> parts(NamedFields.of(entries.getClass()).get(entries, "this$0")),
              in -> in.<Map<?, ?>>part().entrySet()),
          new PartsCodec<>(
              PREFIX + "type-variable",
              TypeVariable.class,
              variable -> parts(variable.getGenericDeclaration(), variable.getName()),
              BaseModuleCodecs::typeVariable),
          new PartsCodec<>(
              PREFIX + "wildcard",
              WildcardType.class,
              wildcard -> parts(wildcard.getUpperBounds(), wildcard.getLowerBounds()),
              BaseModuleCodecs::wildcard),
          new PartsCodec<>(
              PREFIX + "parameter",
              Parameter.class,
              parameter -> parts(
                  parameter.getDeclaringExecutable(),
                  List.of(parameter.getDeclaringExecutable().getParameters()).indexOf(parameter)),
              in -> in.<Executable>part().getParameters()[(int) in.take()]));

  private BaseModuleCodecs() {}

  private static Object[] split(Matcher matcher) {
    NamedFields fields = NamedFields.of(Matcher.class);
    int[] state = new int[MATCHER_STATE.size()];
    for (int i = 0; i < state.length; i++) {
      state[i] = (int) fields.bits(matcher, MATCHER_STATE.get(i));
    }
    int[] groups = Arrays.copyOf((int[]) fields.get(matcher, "groups"), 2 * matcher.groupCount() + 2);
    return parts(matcher.pattern(), fields.get(matcher, "text"), state, groups);
  }

  private static Matcher matcher(RecordReader in) {
    // The text may be unfinished inside a cycle, and matcher() would ask for its length.
    Matcher matcher = in.<Pattern>part().matcher("");
    NamedFields fields = NamedFields.of(Matcher.class);
    fields.set(matcher, "text", in.part());
    int[] state = in.part();
    for (int i = 0; i < state.length; i++) {
      fields.setBits(matcher, MATCHER_STATE.get(i), state[i]);
    }
    int[] groups = in.part();
    System.arraycopy(groups, 0, fields.get(matcher, "groups"), 0, groups.length);
    return matcher;
  }

  /** The JDK's own engines have scratch fields that differ between versions, so only their state travels. */
  private static Object[] split(MessageDigest digest) {
    NamedFields wrapper = NamedFields.of(digest.getClass());
    Object engine = wrapper.has("digestSpi") ? wrapper.get(digest, "digestSpi") : digest;
    String provider = digest.getProvider().getName();
    if (!Jdk.owns(engine.getClass())) {
      return parts(digest.getAlgorithm(), provider, engine);
    }
    NamedFields fields = NamedFields.of(engine.getClass());
    if (!engine.getClass().getPackageName().equals("sun.security.provider")) {
      throw new Refusal("its provider, " + provider + ", may keep the digest's state outside the Java heap");
    }
    // MD2 also has a running checksum.
    Object checksum = fields.has("C") ? fields.get(engine, "C") : null;
    int buffered = (int) fields.bits(engine, "bufOfs");
    return parts(
        digest.getAlgorithm(), provider, null, fields.get(engine, fields.has("state") ? "state" : "X"), checksum,
        Arrays.copyOf((byte[]) fields.get(engine, "buffer"), buffered), fields.bits(engine, "bytesProcessed"));
  }

  private static MessageDigest digest(RecordReader in) throws java.security.GeneralSecurityException {
    MessageDigest digest = MessageDigest.getInstance(in.<String>part(), in.<String>part());
    NamedFields wrapper = NamedFields.of(digest.getClass());
    Object engine = in.part();
    if (engine != null) {
      wrapper.set(digest, "digestSpi", engine);
      return digest;
    }
    engine = wrapper.get(digest, "digestSpi");
    NamedFields fields = NamedFields.of(engine.getClass());
    copyInto(fields.get(engine, fields.has("state") ? "state" : "X"), in.part(), engine);
    Object checksum = in.part();
    if (checksum != null) {
      copyInto(fields.get(engine, "C"), checksum, engine);
    }
    byte[] buffered = in.part();
    copyInto(fields.get(engine, "buffer"), buffered, engine);
    fields.setBits(engine, "bufOfs", buffered.length);
    fields.setBits(engine, "bytesProcessed", in.<Long>part());
    return digest;
  }

  private static void copyInto(Object target, Object stored, Object engine) {
    if (target.getClass() != stored.getClass()) {
      throw LoadFailure.changed(engine.getClass(), "it keeps its state in another form");
    }
    System.arraycopy(stored, 0, target, 0, Array.getLength(stored));
  }

  private static Object[] split(MethodHandle handle) throws Throwable {
    MethodHandle direct = handle.asFixedArity();
    // Older JDKs' asType wraps the handle in one that does nothing but call it.
    Object form = NamedFields.of(direct.getClass()).get(direct, "form");
    if (NamedFields.of(form.getClass()).get(form, "kind").toString().equals("BOUND_REINVOKER")) {
      direct = (MethodHandle) NamedFields.of(direct.getClass()).get(direct, "argL0");
    }
    if (!direct.getClass().getName().startsWith("java.lang.invoke.DirectMethodHandle")) {
      throw new Refusal("only a method handle that stands directly for a member has a name");
    }
    // revealDirect would turn down a handle that asType has merely given a wider return type.
    Object name = NamedFields.of(direct.getClass()).get(direct, "member");
    Object kind = Access.declaredMethod(name.getClass(), "getReferenceKind").invoke(name);
    MethodType parameters = MethodType.methodType(void.class, Lookup.class, name.getClass(), byte.class);
    MethodHandle reveal =
        Access.lookup().findConstructor(Class.forName("java.lang.invoke.InfoFromMemberName"), parameters);
    MethodHandleInfo info = (MethodHandleInfo) reveal.invoke(Access.lookup(), name, kind);
    Member member = info.reflectAs(Member.class, Access.lookup());
    return parts(member, info.getReferenceKind(), handle.type(), handle.isVarargsCollector());
  }

  private static MethodHandle handle(RecordReader in) throws IllegalAccessException {
    Member member = in.part();
    int kind = (int) in.take();
    Lookup lookup = Access.lookup().in(member.getDeclaringClass());
    MethodHandle handle;
    if (member instanceof Constructor) {
      handle = lookup.unreflectConstructor((Constructor<?>) member);
    } else if (kind == MethodHandleInfo.REF_invokeSpecial) {
      handle = lookup.unreflectSpecial((Method) member, member.getDeclaringClass());
    } else if (member instanceof Method) {
      handle = lookup.unreflect((Method) member);
    } else {
      boolean reads = kind == MethodHandleInfo.REF_getField || kind == MethodHandleInfo.REF_getStatic;
      handle = reads ? lookup.unreflectGetter((Field) member) : Access.lookup().unreflectSetter((Field) member);
    }
    return handle.asType(in.part()).withVarargs((boolean) in.take());
  }

  private static Type typeVariable(RecordReader in) {
    GenericDeclaration declaration = in.part();
    String name = in.part();
    for (TypeVariable<?> variable : declaration.getTypeParameters()) {
      if (variable.getName().equals(name)) {
        return variable;
      }
    }
    throw new LoadFailure(declaration + " no longer has the type parameter " + name);
  }

  private static Object wildcard(RecordReader in) throws ClassNotFoundException {
    Class<?> type = Class.forName("sun.reflect.generics.reflectiveObjects.WildcardTypeImpl");
    Object wildcard = Access.allocate(type);
    NamedFields.of(type).set(wildcard, "upperBounds", in.part());
    NamedFields.of(type).set(wildcard, "lowerBounds", in.part());
    return wildcard;
  }
}
