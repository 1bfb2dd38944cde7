package cloudpicklejx.classfile;

import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Modifier;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** The constants, methods and bootstrap methods of one class, as chapter 4 of the JVM specification has them. */
public final class ClassFile {
  public static final int UTF8 = 1;
  public static final int INTEGER = 3;
  public static final int FLOAT = 4;
  public static final int LONG = 5;
  public static final int DOUBLE = 6;
  public static final int CLASS = 7;
  public static final int STRING = 8;
  public static final int FIELD_REF = 9;
  public static final int METHOD_REF = 10;
  public static final int INTERFACE_METHOD_REF = 11;
  public static final int METHOD_HANDLE = 15;
  public static final int METHOD_TYPE = 16;
  public static final int DYNAMIC = 17;
  public static final int INVOKE_DYNAMIC = 18;

  /** With slashes, as in the file. */
  public final String name;

  public final ClassLoader loader;
  /** By name and descriptor, joined. */
  final Map<String, MethodInfo> methods = new TreeMap<>();

  private final byte[] tags;
  /** By constant: a String, a Number, or the two numbers that any other kind consists of. */
  private final Object[] constants;
  /** Each is the method handle's constant, followed by those of the arguments. */
  private final List<int[]> bootstrapMethods = new ArrayList<>();

  static final class MethodInfo {
    int flags;
    /** The Code attribute from code_length on, or null. */
    ByteBuffer code;
  }

  /** The file that a class came from, or null if it was generated. */
  public static ClassFile of(Class<?> type) {
    return find(type.getName().replace('.', '/'), type.getClassLoader());
  }

  public static ClassFile find(String name, ClassLoader loader) {
    ClassLoader finder = loader == null ? ClassLoader.getPlatformClassLoader() : loader;
    try (InputStream in = finder.getResourceAsStream(name + ".class")) {
      return in == null ? null
                        : new ClassFile(new DataInputStream(new ByteArrayInputStream(in.readAllBytes())), loader);
    } catch (IOException e) {
      return null;
    }
  }

  private ClassFile(DataInputStream in, ClassLoader loader) throws IOException {
    this.loader = loader;
    in.skipBytes(8);
    tags = new byte[in.readUnsignedShort()];
    constants = new Object[tags.length];
    for (int i = 1; i < tags.length; i += tags[i] == LONG || tags[i] == DOUBLE ? 2 : 1) {
      tags[i] = in.readByte();
      constants[i] = readConstant(tags[i], in);
    }
    in.skipBytes(2);
    name = text(in.readUnsignedShort());
    in.skipBytes(2);
    in.skipBytes(2 * in.readUnsignedShort());
    for (int fields = in.readUnsignedShort(); fields > 0; fields--) {
      in.skipBytes(6);
      readAttribute(in, "");
    }
    for (int left = in.readUnsignedShort(); left > 0; left--) {
      MethodInfo method = new MethodInfo();
      method.flags = in.readUnsignedShort();
      methods.put(text(in.readUnsignedShort()) + text(in.readUnsignedShort()), method);
      ByteBuffer code = readAttribute(in, "Code");
      method.code = code == null ? null : code.position(4).slice();
    }
    ByteBuffer bootstraps = readAttribute(in, "BootstrapMethods");
    for (int left = bootstraps == null ? 0 : bootstraps.getChar(); left > 0; left--) {
      int handle = bootstraps.getChar();
      int[] entry = new int[1 + bootstraps.getChar()];
      for (int i = 0; i < entry.length; i++) {
        entry[i] = i == 0 ? handle : bootstraps.getChar();
      }
      bootstrapMethods.add(entry);
    }
  }

  private static Object readConstant(int tag, DataInputStream in) throws IOException {
    switch (tag) {
      case UTF8: return in.readUTF();
      case INTEGER: return in.readInt();
      case FLOAT: return in.readFloat();
      case LONG: return in.readLong();
      case DOUBLE: return in.readDouble();
      case CLASS: case STRING: case METHOD_TYPE: return new int[] {in.readUnsignedShort()};
      case METHOD_HANDLE: return new int[] {in.readUnsignedByte(), in.readUnsignedShort()};
      default: return new int[] {in.readUnsignedShort(), in.readUnsignedShort()};
    }
  }

  /** Reads a list of attributes, and returns the wanted one or null. */
  private ByteBuffer readAttribute(DataInputStream in, String wanted) throws IOException {
    ByteBuffer found = null;
    for (int left = in.readUnsignedShort(); left > 0; left--) {
      boolean isWanted = text(in.readUnsignedShort()).equals(wanted);
      byte[] content = in.readNBytes(in.readInt());
      found = isWanted ? ByteBuffer.wrap(content) : found;
    }
    return found;
  }

  public int constantCount() {
    return tags.length;
  }

  public int tag(int constant) {
    return tags[constant];
  }

  /** The String or Number of a constant that refers to no other. */
  public Object value(int constant) {
    return constants[constant];
  }

  public int first(int constant) {
    return ((int[]) constants[constant])[0];
  }

  public int second(int constant) {
    return ((int[]) constants[constant])[1];
  }

  /** The text of a UTF-8, class, string or method type constant. */
  public String text(int constant) {
    return (String) constants[tags[constant] == UTF8 ? constant : first(constant)];
  }

  public String ownerOf(int member) {
    return text(first(member));
  }

  /** Like {@link #descriptorOf}, for a field, a method or a dynamic call site. */
  public String nameOf(int member) {
    return text(first(second(member)));
  }

  public String descriptorOf(int member) {
    return text(second(second(member)));
  }

  /** The constants of a call site's bootstrap method and of its arguments. */
  public int[] bootstrapOf(int callSite) {
    return bootstrapMethods.get(first(callSite));
  }

  public boolean hasNativeMethods() {
    for (MethodInfo method : methods.values()) {
      if (Modifier.isNative(method.flags)) {
        return true;
      }
    }
    return false;
  }

  public Set<String> methodSignatures() {
    return methods.keySet();
  }

  /** The modifiers of a method, given by name and descriptor. */
  public int modifiers(String signature) {
    return methods.get(signature).flags;
  }

  public boolean hasCode(String signature) {
    return methods.get(signature).code != null;
  }

  /** The instructions of a method, given by name and descriptor. */
  public byte[] instructions(String signature) {
    ByteBuffer code = methods.get(signature).code.duplicate();
    byte[] instructions = new byte[code.getInt()];
    code.get(instructions);
    return instructions;
  }
}
