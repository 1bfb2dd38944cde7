package cloudpicklejx.jdk;

import static cloudpicklejx.jdk.PartsCodec.parts;

import cloudpicklejx.Refusal;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.RecordReader;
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

  private static BufferedImage image(RecordReader in) {
    BufferedImage image =
        new BufferedImage(in.<ColorModel>part(), in.part(), (boolean) in.take(), in.<Hashtable<?, ?>>part());
    NamedFields.of(BufferedImage.class).setBits(image, "imageType", (int) in.take());
    return image;
  }

  private static Object[] split(WritableRaster raster) {
    Point origin = new Point(raster.getSampleModelTranslateX(), raster.getSampleModelTranslateY());
    return parts(raster.getSampleModel(), raster.getDataBuffer(), origin, raster.getBounds());
  }

  private static Raster raster(RecordReader in) {
    WritableRaster whole = Raster.createWritableRaster(in.<SampleModel>part(), in.part(), in.part());
    Rectangle part = in.part();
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

  private static Object dataBuffer(RecordReader in) throws ReflectiveOperationException {
    Class<?> type = in.part();
    Object banks = in.part();
    return type.getConstructor(banks.getClass(), int.class, int[].class).newInstance(banks, in.part(), in.part());
  }

  private static Object[] split(DirectColorModel model) {
    return parts(
        spaceOf(model), model.getPixelSize(), model.getRedMask(), model.getGreenMask(), model.getBlueMask(),
        model.getAlphaMask(), model.isAlphaPremultiplied(), model.getTransferType());
  }

  private static ColorModel direct(RecordReader in) {
    return new DirectColorModel(
        space(in), (int) in.take(), (int) in.take(), (int) in.take(), (int) in.take(),
        (int) in.take(), (boolean) in.take(), (int) in.take());
  }

  private static Object[] split(IndexColorModel model) {
    int[] colors = new int[model.getMapSize()];
    model.getRGBs(colors);
    return parts(
        model.getPixelSize(), colors, model.getTransferType(), model.getValidPixels(), model.getTransparentPixel());
  }

  private static ColorModel indexed(RecordReader in) {
    int bits = (int) in.take();
    int[] colors = in.part();
    ColorModel model = new IndexColorModel(bits, colors.length, colors, 0, (int) in.take(), in.<BigInteger>part());
    NamedFields.of(IndexColorModel.class).setBits(model, "transparent_index", (int) in.take());
    return model;
  }

  private static Object[] split(ComponentColorModel model) {
    return parts(
        spaceOf(model), model.getComponentSize(), model.hasAlpha(), model.isAlphaPremultiplied(),
        model.getTransparency(), model.getTransferType());
  }

  private static ColorModel components(RecordReader in) {
    return new ComponentColorModel(
        space(in), in.<int[]>part(), (boolean) in.take(), (boolean) in.take(), (int) in.take(), (int) in.take());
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

  private static ColorSpace space(RecordReader in) {
    Object stored = in.part();
    return stored instanceof Integer ? ColorSpace.getInstance((Integer) stored) : (ColorSpace) stored;
  }
}
