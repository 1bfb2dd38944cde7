package cloudpicklejx.classfile;

import static cloudpicklejx.classfile.Opcodes.*;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** One instruction of a method, and the field or the method that it names. */
public final class Instruction {
  /** Stands before a method's first instruction and after its last. */
  private static final Instruction NONE = new Instruction(-1);

  public final int opcode;
  public Instruction previous = NONE;
  public Instruction next = NONE;
  /** Empty unless it names a member. A lambda's call site names the method that the lambda runs. */
  public String owner = "";
  public String name = "";
  public String descriptor = "";
  /** The local variable that it loads, or -1. */
  public int variable = -1;

  private Instruction(int opcode) {
    this.opcode = opcode;
  }

  /** None if the class does not declare the method, or has no code for it. */
  public static List<Instruction> allOf(ClassFile file, String signature) {
    boolean hasCode = file.methodSignatures().contains(signature) && file.hasCode(signature);
    ByteBuffer code = ByteBuffer.wrap(hasCode ? file.instructions(signature) : new byte[0]);
    List<Instruction> all = new ArrayList<>();
    for (int at = 0; at < code.limit(); at += CodeText.length(code, at)) {
      Instruction each = new Instruction(code.get(at) & 0xFF);
      each.readOperand(file, code, at + 1);
      if (!all.isEmpty()) {
        each.previous = all.get(all.size() - 1);
        each.previous.next = each;
      }
      all.add(each);
    }
    return all;
  }

  private void readOperand(ClassFile file, ByteBuffer code, int at) {
    if (opcode >= ILOAD && opcode <= ALOAD_3) {
      // Each type has one instruction with an operand, and then one for each of the first four variables.
      variable = opcode < ILOAD_0 ? code.get(at) & 0xFF : (opcode - ILOAD_0) % 4;
    }
    int member = opcode >= GETSTATIC && opcode <= INVOKEDYNAMIC ? code.getChar(at) : 0;
    if (opcode == INVOKEDYNAMIC) {
      int[] bootstrap = file.bootstrapOf(member);
      member = bootstrap.length > 2 && file.tag(bootstrap[2]) == ClassFile.METHOD_HANDLE ? file.second(bootstrap[2]) : 0;
    }
    if (member != 0) {
      owner = file.ownerOf(member);
      name = file.nameOf(member);
      descriptor = file.descriptorOf(member);
    }
  }

  public boolean isCall() {
    return opcode >= INVOKEVIRTUAL && opcode <= INVOKEINTERFACE;
  }
}
