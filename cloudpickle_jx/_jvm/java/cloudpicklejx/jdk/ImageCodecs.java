package cloudpicklejx.jdk;

import static cloudpicklejx.jdk.PartsCodec.parts;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.NamedFields;
import java.awt.Point;
import java.awt.Rectangle;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.DirectColorModel;
import java.awt.image.IndexColorModel;
import java.awt.image.Raster;
import java.awt.image.SampleModel;
import java.awt.image.WritableRaster;
import java.math.BigInteger;
import java.util.Hashtable;
import java.util.List;

/** Images and their parts. The pixel arrays are objects of their own, so whatever shared them still does. */
final class ImageCodecs {
  static final String PREFIX = "#image:";

  private static final int[] STANDARD_SPACES = {
    ColorSpace.CS_sRGB, ColorSpace.CS_GRAY, ColorSpace.CS_LINEAR_RGB, ColorSpace.CS_CIEXYZ, ColorSpace.CS_PYCC
  };

  static final List<PartsCodec<?>> ALL =
      List.of(
          new PartsCodec<>(PREFIX + "buffered", BufferedImage.class, ImageCodecs::split, ImageCodecs::image),
          new PartsCodec<>(PREFIX + "raster", WritableRaster.class, ImageCodecs::split, ImageCodecs::raster),
          new PartsCodec<>(PREFIX + "data", DataBuffer.class, ImageCodecs::split, ImageCodecs::dataBuffer),
          new PartsCodec<>(PREFIX + "direct-colors", DirectColorModel.class, ImageCodecs::split, ImageCodecs::direct),
          new PartsCodec<>(PREFIX + "index-colors", IndexColorModel.class, ImageCodecs::split, ImageCodecs::indexed),
          new PartsCodec<>(
              PREFIX + "component-colors", ComponentColorModel.class, ImageCodecs::split, ImageCodecs::components));

  private ImageCodecs() {}

  private static Object[] split(BufferedImage image) {
    Object properties = NamedFields.of(BufferedImage.class).get(image, "properties");
    return parts(image.getColorModel(), image.getRaster(), image.isAlphaPremultiplied(), properties, image.getType());
  }

  private static BufferedImage image(Parts parts) {
    BufferedImage image =
        new BufferedImage(parts.<ColorModel>next(), parts.next(), parts.nextBoolean(), parts.<Hashtable<?, ?>>next());
    NamedFields.of(BufferedImage.class).setBits(image, "imageType", parts.nextInt());
    return image;
  }

  private static Object[] split(WritableRaster raster) {
    Point origin = new Point(raster.getSampleModelTranslateX(), raster.getSampleModelTranslateY());
    return parts(raster.getSampleModel(), raster.getDataBuffer(), origin, raster.getBounds());
  }

  private static Raster raster(Parts parts) {
    WritableRaster whole = Raster.createWritableRaster(parts.<SampleModel>next(), parts.next(), parts.next());
    Rectangle part = parts.next();
    return part.equals(whole.getBounds())
        ? whole
        : whole.createWritableChild(part.x, part.y, part.width, part.height, part.x, part.y, null);
  }

  private static Object[] split(DataBuffer buffer) {
    NamedFields fields = NamedFields.of(buffer.getClass());
    if (!fields.has("bankdata")) {
      throw new Refusal("its pixels are outside the Java heap");
    }
    // getBankData() would end the acceleration of the original.
    return parts(buffer.getClass(), fields.get(buffer, "bankdata"), buffer.getSize(), buffer.getOffsets());
  }

  private static Object dataBuffer(Parts parts) throws ReflectiveOperationException {
    Class<?> type = parts.next();
    Object banks = parts.next();
    return type.getConstructor(banks.getClass(), int.class, int[].class).newInstance(banks, parts.next(), parts.next());
  }

  private static Object[] split(DirectColorModel model) {
    return parts(
        spaceOf(model), model.getPixelSize(), model.getRedMask(), model.getGreenMask(), model.getBlueMask(),
        model.getAlphaMask(), model.isAlphaPremultiplied(), model.getTransferType());
  }

  private static ColorModel direct(Parts parts) {
    return new DirectColorModel(
        space(parts), parts.nextInt(), parts.nextInt(), parts.nextInt(), parts.nextInt(),
        parts.nextInt(), parts.nextBoolean(), parts.nextInt());
  }

  private static Object[] split(IndexColorModel model) {
    int[] colors = new int[model.getMapSize()];
    model.getRGBs(colors);
    return parts(
        model.getPixelSize(), colors, model.getTransferType(), model.getValidPixels(), model.getTransparentPixel());
  }

  private static ColorModel indexed(Parts parts) {
    int bits = parts.nextInt();
    int[] colors = parts.next();
    ColorModel model = new IndexColorModel(bits, colors.length, colors, 0, parts.nextInt(), parts.<BigInteger>next());
    NamedFields.of(IndexColorModel.class).setBits(model, "transparent_index", parts.nextInt());
    return model;
  }

  private static Object[] split(ComponentColorModel model) {
    return parts(
        spaceOf(model), model.getComponentSize(), model.hasAlpha(), model.isAlphaPremultiplied(),
        model.getTransparency(), model.getTransferType());
  }

  private static ColorModel components(Parts parts) {
    return new ComponentColorModel(
        space(parts), parts.<int[]>next(), parts.nextBoolean(), parts.nextBoolean(), parts.nextInt(), parts.nextInt());
  }

  /** The JDK recognizes its standard spaces by identity, so those go by number. */
  private static Object spaceOf(ColorModel model) {
    for (int number : STANDARD_SPACES) {
      if (ColorSpace.getInstance(number) == model.getColorSpace()) {
        return number;
      }
    }
    return model.getColorSpace();
  }

  private static ColorSpace space(Parts parts) {
    Object stored = parts.next();
    return stored instanceof Integer ? ColorSpace.getInstance((Integer) stored) : (ColorSpace) stored;
  }
}
