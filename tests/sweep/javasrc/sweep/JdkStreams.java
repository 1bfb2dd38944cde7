package sweep;

import java.io.*;

/** Called from Java, so that ObjectInputStream finds the class path. */
public final class JdkStreams {
  private JdkStreams() {}

  public static byte[] dumps(Object object) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(object);
    }
    return bytes.toByteArray();
  }

  public static Object loads(byte[] bytes) throws IOException, ClassNotFoundException {
    return new ObjectInputStream(new ByteArrayInputStream(bytes)).readObject();
  }
}
