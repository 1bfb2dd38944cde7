package cloudpicklejx.staticcodecs;

import cloudpicklejx.LoadFailure;
import cloudpicklejx.codec.Codec;
import cloudpicklejx.codec.LateCodec;
import cloudpicklejx.codec.RecordReader;
import cloudpicklejx.codec.RecordWriter;
import cloudpicklejx.recipes.Recipe;
import java.util.Arrays;

/** An object that a library's factory gives out, as the calls that ask for it. */
final class RecipeCodec extends LateCodec {
  static final Codec INSTANCE = new RecipeCodec();

  private RecipeCodec() {
    super("#recipe");
  }

  @Override
  public void write(Object object, RecordWriter out) throws Throwable {
    Recipe recipe = out.shared(StaticsWriter.class).known.placeOf(object).recipe;
    Object[][] arguments = recipe.argumentsFor(object);
    out.writeClass(recipe.factory);
    out.writeReference(recipe.copiesOnFailure ? Images.twinOf(object) : null);
    out.data.writeCount(arguments.length);
    for (int i = 0; i < arguments.length; i++) {
      out.data.writeString(recipe.methods[i]);
      out.data.writeCount(arguments[i].length);
      Arrays.stream(arguments[i]).forEach(out::writeReference);
    }
  }

  @Override
  public Object finish(Object shell, RecordReader in) throws Throwable {
    Class<?> factory = in.readClass();
    Object copy = in.take();
    String[] methods = new String[in.readCount()];
    Object[][] arguments = new Object[methods.length][];
    for (int i = 0; i < methods.length; i++) {
      methods[i] = in.readString();
      arguments[i] = new Object[in.readCount()];
      Arrays.setAll(arguments[i], position -> in.take());
    }
    try {
      return Recipe.call(factory, methods, arguments);
    } catch (Exception e) {
      if (copy != null) {
        return copy;
      }
      throw new LoadFailure(
          factory.getName() + "." + String.join("().", methods) + "() failed with " + e
              + ". Set the library up before the load, as the program that wrote the stream did", e);
    }
  }
}
