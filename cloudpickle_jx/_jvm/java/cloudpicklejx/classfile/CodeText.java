package cloudpicklejx.classfile;

import static cloudpicklejx.classfile.Opcodes.LDC;
import static cloudpicklejx.classfile.Opcodes.LDC_W;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/**
 * Spells out code so that the text depends on what the code does, and not on the rest of its class.
 *
 * <p>Constants appear by value and jumps by instruction number. What the compiler numbers as it goes
 * (lambda bodies, accessors, anonymous classes) appears as its own code, in place of its name.
 */
public final class CodeText {
  private static final int SYNTHETIC = 0x1000;
  private static final int BRIDGE = 0x40;
  private static final int STATIC_OR_SYNCHRONIZED = 0x28;
  private static final int IINC = 132;
  private static final int TABLESWITCH = 170;
  private static final int LOOKUPSWITCH = 171;
  private static final int WIDE = 196;

  private final StringBuilder text = new StringBuilder();
  /** The methods and classes spelled out so far, each with the number that later mentions use. */
  private final Map<String, Integer> spelled = new HashMap<>();

  private final String home;

  private CodeText(ClassFile file) {
    home = file.name;
  }

  /** The text of a constant, with all the unnamed code that it leads to. */
  public static String of(ClassFile file, int constant) {
    CodeText code = new CodeText(file);
    code.addConstant(file, constant);
    return code.text.toString();
  }

  private void add(Object word) {
    text.append(word).append(' ');
  }

  private void addConstant(ClassFile file, int constant) {
    int tag = file.tag(constant);
    switch (tag) {
      case ClassFile.CLASS:
        addClass(file, file.text(constant));
        break;
      case ClassFile.STRING: case ClassFile.METHOD_TYPE:
        add(tag + ":" + file.text(constant).length() + ":" + file.text(constant));
        break;
      case ClassFile.FIELD_REF: case ClassFile.METHOD_REF: case ClassFile.INTERFACE_METHOD_REF:
        addMember(file, constant);
        break;
      case ClassFile.METHOD_HANDLE:
        // Compilers differ in the kind of handle that they use for a lambda's body.
        add(unnamedIn(file, file.second(constant)) == null ? file.first(constant) : 0);
        addMember(file, file.second(constant));
        break;
      case ClassFile.DYNAMIC: case ClassFile.INVOKE_DYNAMIC:
        add(file.nameOf(constant) + file.descriptorOf(constant) + file.bootstrapOf(constant).length);
        for (int part : file.bootstrapOf(constant)) {
          addConstant(file, part);
        }
        break;
      default:
        add(tag + ":" + bitsOf((Number) file.value(constant)));
    }
  }

  /** JDK versions print some floating-point numbers differently. */
  private static long bitsOf(Number number) {
    boolean whole = number instanceof Integer || number instanceof Long;
    return whole ? number.longValue() : Double.doubleToLongBits(number.doubleValue());
  }

  private void addClass(ClassFile user, String name) {
    boolean anonymous = name.matches(".*\\$\\d+") && !home.equals(name) && !home.startsWith(name + "$");
    ClassFile file = anonymous ? ClassFile.find(name, user.loader) : null;
    if (file == null) {
      add(name);
    } else if (isNew(name)) {
      for (String signature : file.methods.keySet()) {
        if (!isUnnamed(file, signature)) {
          add(signature);
          addMethod(file, signature);
        }
      }
    }
  }

  private void addMember(ClassFile file, int member) {
    ClassFile owner = unnamedIn(file, member);
    if (owner == null) {
      addClass(file, file.ownerOf(member));
      add(file.nameOf(member));
    } else {
      addMethod(owner, file.nameOf(member) + file.descriptorOf(member));
    }
    add(file.descriptorOf(member));
  }

  /** The file with the member's code, if the compiler made its name up. Otherwise null. */
  private static ClassFile unnamedIn(ClassFile file, int member) {
    String name = file.nameOf(member);
    ClassFile owner = file;
    if (!file.ownerOf(member).equals(file.name)) {
      owner = name.startsWith("access$") ? ClassFile.find(file.ownerOf(member), file.loader) : null;
    }
    return owner != null && isUnnamed(owner, name + file.descriptorOf(member)) ? owner : null;
  }

  private static boolean isUnnamed(ClassFile file, String signature) {
    ClassFile.MethodInfo method = file.methods.get(signature);
    // Kotlin does not mark its lambdas' bodies as synthetic.
    return method != null && ((method.flags & (SYNTHETIC | BRIDGE)) == SYNTHETIC || signature.contains("$lambda"));
  }

  private boolean isNew(String name) {
    Integer earlier = spelled.putIfAbsent(name, spelled.size());
    add(earlier == null ? "new" : "#" + earlier);
    return earlier == null;
  }

  private void addMethod(ClassFile file, String signature) {
    ClassFile.MethodInfo method = file.methods.get(signature);
    if (!isNew(file.name + "." + signature) || method.code == null) {
      return;
    }
    ByteBuffer code = ByteBuffer.wrap(file.instructions(signature));
    int[] numbers = new int[code.limit() + 1];
    for (int at = 0, number = 0; at < code.limit(); ) {
      at += length(code, at);
      numbers[at] = ++number;
    }
    add("{" + (method.flags & STATIC_OR_SYNCHRONIZED));
    for (int at = 0; at < code.limit(); at += length(code, at)) {
      addInstruction(file, code, at, numbers);
    }
    ByteBuffer handlers = method.code.duplicate().position(4 + code.limit());
    for (int left = handlers.getChar(); left > 0; left--) {
      add("try" + numbers[handlers.getChar()] + "-" + numbers[handlers.getChar()] + ">" + numbers[handlers.getChar()]);
      int caught = handlers.getChar();
      add(caught == 0 ? "any" : file.text(caught));
    }
    add("}");
  }

  private void addInstruction(ClassFile file, ByteBuffer code, int at, int[] numbers) {
    int opcode = code.get(at) & 0xFF;
    int end = at + length(code, at);
    int rest = at + 1;
    // Which of the two loads a constant depends on the size of the pool.
    add("\n" + (opcode == LDC_W ? LDC : opcode));
    if (opcode == LDC) {
      addConstant(file, code.get(rest++) & 0xFF);
    } else if (takesConstant(opcode)) {
      addConstant(file, code.getChar(rest));
      rest += 2;
    } else if (isJump(opcode)) {
      add(numbers[at + (end - rest == 2 ? code.getShort(rest) : code.getInt(rest))]);
      rest = end;
    } else if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) {
      rest = (at + 4) & ~3;
      for (int word = 0; rest < end; word++, rest += 4) {
        boolean isTarget = word == 0 || word >= 3 && (opcode == TABLESWITCH || word % 2 == 1);
        add(isTarget ? numbers[at + code.getInt(rest)] : code.getInt(rest));
      }
    }
    while (rest < end) {
      add(code.get(rest++));
    }
  }

  /** ldc_w, ldc2_w, getstatic to new, anewarray, checkcast, instanceof and multianewarray. */
  private static boolean takesConstant(int opcode) {
    return opcode == LDC_W || opcode == 20 || opcode >= 178 && opcode <= 187
        || opcode == 189 || opcode == 192 || opcode == 193 || opcode == 197;
  }

  /** ifeq to jsr, and ifnull to jsr_w. */
  private static boolean isJump(int opcode) {
    return opcode >= 153 && opcode <= 168 || opcode >= 198 && opcode <= 201;
  }

  /** The number of bytes in the instruction at a position. */
  public static int length(ByteBuffer code, int at) {
    int opcode = code.get(at) & 0xFF;
    int aligned = (at + 4) & ~3;
    switch (opcode) {
      case TABLESWITCH: return aligned - at + 16 + 4 * (code.getInt(aligned + 8) - code.getInt(aligned + 4));
      case LOOKUPSWITCH: return aligned - at + 8 + 8 * code.getInt(aligned + 4);
      case WIDE: return (code.get(at + 1) & 0xFF) == IINC ? 6 : 4;
      case 185: case 186: case 200: case 201: return 5; // invokeinterface, invokedynamic, goto_w, jsr_w
      case 197: return 4; // multianewarray
      case 17: case IINC: return 3; // sipush
      case 16: case LDC: case 169: case 188: return 2; // bipush, ret, newarray
      default:
        boolean takesVariable = opcode >= 21 && opcode <= 25 || opcode >= 54 && opcode <= 58;
        return takesConstant(opcode) || isJump(opcode) ? 3 : takesVariable ? 2 : 1;
    }
  }
}
