package cloudpicklejx.lambdas;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import cloudpicklejx.access.InstanceField;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.Fields;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.io.Input;
import cloudpicklejx.io.Output;
import java.io.Serializable;

/**
 * The lambdas of one expression. A record holds the captured values. The layout names the expression
 * by its class and a digest of its code, because names such as lambda$run$3 shift with any edit.
 */
public final class LambdaCodec extends Codec {
  public static final String NAME = "#lambda";

  private final LambdaExpression expression;
  private final Class<?> lambdaClass;
  private final Fields captured;

  private LambdaCodec(LambdaExpression expression, Class<?> lambdaClass) {
    super(NAME);
    this.expression = expression;
    this.lambdaClass = lambdaClass;
    captured = new Fields(InstanceField.declaredBy(lambdaClass));
  }

  public static boolean isLambda(Class<?> type) {
    return type.isSynthetic() && type.getName().contains("$$Lambda");
  }

  /** Null for a Serializable lambda whose code cannot be read, which still has its own contract. */
  public static Codec of(Class<?> lambdaClass) {
    try {
      return new LambdaCodec(LambdaExpression.behind(lambdaClass), lambdaClass);
    } catch (Refusal refusal) {
      if (Serializable.class.isAssignableFrom(lambdaClass)) {
        return null;
      }
      throw refusal;
    }
  }

  /** Reads nothing itself: it adapts to the codec of the expression that a stored layout names. */
  public static Codec finder(Classes classes) {
    return new Codec(NAME) {
      @Override
      public Codec adapt(Input stored) {
        return find(stored, classes);
      }
    };
  }

  private static Codec find(Input layout, Classes classes) {
    Class<?> host = classes.find(layout.readString());
    String digest = layout.readString();
    String lastingName = layout.readString();
    LambdaExpression edited = null;
    try {
      for (LambdaExpression each : LambdaExpression.in(host)) {
        if (each.digest().equals(digest)) {
          return new LambdaCodec(each, each.lambdaClass());
        }
        if (!lastingName.isEmpty() && each.lastingName().equals(lastingName)) {
          edited = each;
        }
      }
    } catch (Refusal refusal) {
      throw new LoadFailure("an object cannot be rebuilt: " + refusal.getMessage());
    }
    if (edited == null) {
      throw LoadFailure.changed(host, "it no longer has a lambda with the body of the stored one");
    }
    return new LambdaCodec(edited, edited.lambdaClass());
  }

  @Override
  public void describe(Output out) {
    out.writeString(expression.host.getName());
    out.writeString(expression.digest());
    out.writeString(Serializable.class.isAssignableFrom(lambdaClass) ? expression.lastingName() : "");
  }

  @Override
  public void write(Object object, RecordWriter out) {
    out.mention(expression.host);
    captured.write(object, out);
  }

  @Override
  public Object create(RecordReader in) {
    return Access.allocate(lambdaClass);
  }

  @Override
  public boolean isUniform() {
    return true;
  }

  @Override
  public void fill(Object shell, RecordReader in) {
    captured.fill(shell, in);
  }
}
