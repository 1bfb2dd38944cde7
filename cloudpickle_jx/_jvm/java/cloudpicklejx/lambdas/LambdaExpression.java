package cloudpicklejx.lambdas;

import cloudpicklejx.Jdk;
import cloudpicklejx.LoadFailure;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.classfile.ClassFile;
import cloudpicklejx.classfile.CodeText;
import cloudpicklejx.classfile.LoadedConstants;
import java.lang.invoke.CallSite;
import java.lang.invoke.LambdaMetafactory;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleInfo;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodType;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;

/** One lambda expression or method reference of a class: a call site that LambdaMetafactory links. */
final class LambdaExpression {
  private static final ClassValue<List<LambdaExpression>> BY_HOST =
      new ClassValue<>() {
        @Override
        protected List<LambdaExpression> computeValue(Class<?> host) {
          return read(host);
        }
      };

  /** The class whose code has the expression. */
  final Class<?> host;

  private final ClassFile file;
  private final int callSite;
  /** The constant of the method that the lambda calls: its body, or the one referred to. */
  private final int target;

  private volatile String digest;
  private volatile Class<?> lambdaClass;

  private LambdaExpression(Class<?> host, ClassFile file, int callSite) {
    this.host = host;
    this.file = file;
    this.callSite = callSite;
    target = file.second(file.bootstrapOf(callSite)[2]);
  }

  /** Throws a {@link Refusal} if the class's code cannot be read. */
  static List<LambdaExpression> in(Class<?> host) {
    return BY_HOST.get(host);
  }

  private static List<LambdaExpression> read(Class<?> host) {
    ClassFile file = ClassFile.of(host);
    if (file == null) {
      throw new Refusal("it is a lambda of " + host.getName() + ", which has no class file to find its body in");
    }
    if (!Jdk.owns(host) && !new LoadedConstants(host).agreesWith(file)) {
      throw new Refusal(
          "it is a lambda of " + host.getName() + ", whose class file is no longer what this JVM runs");
    }
    List<LambdaExpression> expressions = new ArrayList<>();
    for (int i = 1; i < file.constantCount(); i++) {
      if (file.tag(i) == ClassFile.INVOKE_DYNAMIC
          && file.ownerOf(file.second(file.bootstrapOf(i)[0])).equals("java/lang/invoke/LambdaMetafactory")) {
        expressions.add(new LambdaExpression(host, file, i));
      }
    }
    return expressions;
  }

  /** The expression that a lambda's class was generated for. */
  static LambdaExpression behind(Class<?> lambdaClass) {
    String hostName = lambdaClass.getName().substring(0, lambdaClass.getName().lastIndexOf("$$Lambda"));
    List<String> texts = textsOf(lambdaClass);
    try {
      for (LambdaExpression each : in(Class.forName(hostName, false, lambdaClass.getClassLoader()))) {
        // The class also names the methods that box its arguments, so a name alone proves nothing.
        if (texts.contains(each.targetName()) && each.generates(lambdaClass, texts)) {
          return each;
        }
      }
    } catch (ClassNotFoundException e) {
      throw new Refusal("it is a lambda of a generated class", e);
    }
    throw new Refusal("it is a lambda that " + hostName + " generated at run time, so its code cannot be found again");
  }

  private boolean generates(Class<?> candidate, List<String> texts) {
    String factory = file.descriptorOf(callSite);
    if (!texts.contains(factory.substring(factory.indexOf(')') + 2, factory.length() - 1))) {
      return false;
    }
    // The one kind of name that only this expression can have put there spares generating a class.
    if (targetName().startsWith("lambda$") && isOnlyUseOfTarget()) {
      lambdaClass = candidate;
      return true;
    }
    try {
      return textsOf(lambdaClass()).equals(texts);
    } catch (LoadFailure e) {
      // This expression needs an optional library that is absent, so it has never run.
      return false;
    }
  }

  private boolean isOnlyUseOfTarget() {
    for (LambdaExpression other : in(host)) {
      if (other != this && other.targetName().equals(targetName())) {
        return false;
      }
    }
    return true;
  }

  private static List<String> textsOf(Class<?> lambdaClass) {
    List<String> texts = new ArrayList<>();
    for (String text : new LoadedConstants(lambdaClass).texts()) {
      if (!text.contains("$$Lambda")) {
        texts.add(text);
      }
    }
    return texts;
  }

  private String targetName() {
    return file.nameOf(target);
  }

  /** Equal for two expressions only if they have the same interface, captured types and code. */
  String digest() {
    if (digest == null) {
      try {
        String text = CodeText.of(file, callSite);
        ByteBuffer units = ByteBuffer.allocate(2 * text.length());
        units.asCharBuffer().put(text);
        digest = Base64.getEncoder().encodeToString(MessageDigest.getInstance("SHA-256").digest(units.array()));
      } catch (java.security.NoSuchAlgorithmException e) {
        throw new IllegalStateException(e);
      }
    }
    return digest;
  }

  /**
   * What identifies a Serializable lambda even after its body was edited, or "". The compiler derives
   * its name from the method and variable that it stands in, and numbers only those that share both.
   */
  String lastingName() {
    String name = targetName();
    if (!name.matches("lambda\\$.*\\$[0-9a-f]{5,8}\\$1")) {
      return "";
    }
    for (String signature : file.methodSignatures()) {
      if (signature.startsWith(name.substring(0, name.length() - 1) + "2(")) {
        return "";
      }
    }
    return name + file.descriptorOf(target) + file.descriptorOf(callSite);
  }

  /** A class that implements the expression. Its fields are the captured values. */
  Class<?> lambdaClass() {
    if (lambdaClass == null) {
      try {
        lambdaClass = link();
      } catch (Throwable e) {
        throw LoadFailure.during("lambda of " + host.getName(), e);
      }
    }
    return lambdaClass;
  }

  private Class<?> link() throws Throwable {
    Lookup caller = Access.lookup().in(host);
    int[] bootstrap = file.bootstrapOf(callSite);
    List<Object> arguments = new ArrayList<>();
    for (int i = 1; i < bootstrap.length; i++) {
      arguments.add(resolve(bootstrap[i], caller));
    }
    if (arguments.size() == 3) {
      arguments.add(0); // No flags, which makes altMetafactory do what metafactory does.
    }
    MethodType factory = methodType(file.descriptorOf(callSite));
    CallSite site = LambdaMetafactory.altMetafactory(caller, file.nameOf(callSite), factory, arguments.toArray());
    List<Object> zeros = new ArrayList<>();
    for (Class<?> captured : factory.parameterList()) {
      zeros.add(Array.get(Array.newInstance(captured, 1), 0));
    }
    return site.getTarget().invokeWithArguments(zeros).getClass();
  }

  private Object resolve(int constant, Lookup caller) throws ReflectiveOperationException {
    switch (file.tag(constant)) {
      case ClassFile.CLASS: return classNamed(file.text(constant));
      case ClassFile.METHOD_TYPE: return methodType(file.text(constant));
      case ClassFile.METHOD_HANDLE: return targetHandle(file.first(constant), caller);
      default: return file.value(constant);
    }
  }

  private MethodHandle targetHandle(int kind, Lookup caller) throws ReflectiveOperationException {
    Class<?> owner = classNamed(file.ownerOf(target));
    MethodType type = methodType(file.descriptorOf(target));
    switch (kind) {
      case MethodHandleInfo.REF_invokeStatic: return caller.findStatic(owner, targetName(), type);
      case MethodHandleInfo.REF_invokeSpecial: return caller.findSpecial(owner, targetName(), type, host);
      case MethodHandleInfo.REF_newInvokeSpecial: return caller.findConstructor(owner, type);
      default: return caller.findVirtual(owner, targetName(), type);
    }
  }

  private Class<?> classNamed(String internalName) throws ClassNotFoundException {
    return Class.forName(internalName.replace('/', '.'), false, host.getClassLoader());
  }

  private MethodType methodType(String descriptor) {
    return MethodType.fromMethodDescriptorString(descriptor, host.getClassLoader());
  }
}
