package cloudpicklejx.classfile;

/** The instructions that this helper looks for in a method's code, as chapter 6 of the JVM specification has them. */
public final class Opcodes {
  public static final int ACONST_NULL = 1;
  public static final int ICONST_0 = 3;
  public static final int LDC = 18;
  public static final int LDC_W = 19;
  public static final int ILOAD = 21;
  public static final int ILOAD_0 = 26;
  public static final int ALOAD_0 = 42;
  public static final int ALOAD_3 = 45;
  public static final int IASTORE = 79;
  public static final int SASTORE = 86;
  public static final int DUP = 89;
  public static final int GOTO = 167;
  public static final int ARETURN = 176;
  public static final int GETSTATIC = 178;
  public static final int PUTSTATIC = 179;
  public static final int GETFIELD = 180;
  public static final int PUTFIELD = 181;
  public static final int INVOKEVIRTUAL = 182;
  public static final int INVOKESPECIAL = 183;
  public static final int INVOKESTATIC = 184;
  public static final int INVOKEINTERFACE = 185;
  public static final int INVOKEDYNAMIC = 186;
  public static final int NEW = 187;
  public static final int ARRAYLENGTH = 190;
  public static final int CHECKCAST = 192;
  public static final int IFNULL = 198;
  public static final int IFNONNULL = 199;

  private Opcodes() {}
}
