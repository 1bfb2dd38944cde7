package cloudpicklejx.classfile;

import cloudpicklejx.access.Access;
import cloudpicklejx.access.Classes;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandle;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;

/** The files that the application's class loaders find, for packages that travel by value. */
public final class ClassPathFiles {
  private final Classes classes;

  public ClassPathFiles(Classes classes) {
    this.classes = classes;
  }

  /**
   * The names of the files in a package's folder and below it, sorted. Outside jars only class files
   * count, since such a folder may also be where the user keeps sources and data.
   */
  public String[] below(String folder) throws IOException, URISyntaxException {
    return below(folder, ".class");
  }

  /** The names of the files in which ServiceLoader looks for providers, sorted. */
  public String[] services() throws IOException, URISyntaxException {
    return below("META-INF/services/", "");
  }

  private String[] below(String folder, String suffixOutsideJars) throws IOException, URISyntaxException {
    Set<String> entries = new LinkedHashSet<>(List.of(classes.classPath()));
    // A jar's manifest can add further jars.
    for (URL url : Collections.list(classes.loader().getResources(folder))) {
      if (url.getProtocol().equals("jar")) {
        entries.add(Path.of(((JarURLConnection) url.openConnection()).getJarFileURL().toURI()).toString());
      }
    }
    Set<String> names = new TreeSet<>();
    for (String entry : entries) {
      Path root = Path.of(entry);
      if (Files.isRegularFile(root)) {
        addFromJar(root, folder, names);
      } else if (Files.isDirectory(root.resolve(folder))) {
        try (Stream<Path> files = Files.walk(root.resolve(folder), folder.isEmpty() ? 1 : Integer.MAX_VALUE)) {
          files
              .filter(Files::isRegularFile)
              .map(file -> root.relativize(file).toString().replace(File.separatorChar, '/'))
              .filter(name -> name.endsWith(suffixOutsideJars))
              .forEach(names::add);
        }
      }
    }
    return names.toArray(new String[0]);
  }

  private static void addFromJar(Path path, String folder, Set<String> names) throws IOException {
    try (ZipFile jar = new ZipFile(path.toFile())) {
      for (ZipEntry entry : Collections.list(jar.entries())) {
        if (!entry.isDirectory() && entry.getName().startsWith(folder) && !entry.getName().endsWith(".java")) {
          names.add(entry.getName());
        }
      }
    } catch (ZipException e) {
      // The JVM, too, passes over a class path entry that is no jar.
    }
  }

  /** Null if there is no such file. */
  public byte[] read(String name) throws IOException {
    try (InputStream in = classes.loader().getResourceAsStream(name)) {
      return in == null ? null : in.readAllBytes();
    }
  }

  /** The text of every file of this name, in the order of the class path. */
  public String[] readAll(String name) throws IOException {
    List<String> texts = new ArrayList<>();
    for (URL url : Collections.list(classes.loader().getResources(name))) {
      try (InputStream in = url.openStream()) {
        texts.add(new String(in.readAllBytes(), StandardCharsets.UTF_8));
      }
    }
    return texts.toArray(new String[0]);
  }

  /** Whether this JVM runs another version of the class than its file now holds. */
  public boolean isOutdated(String className) throws Throwable {
    MethodHandle findLoaded = Access.declaredMethod(ClassLoader.class, "findLoadedClass", String.class);
    for (ClassLoader loader = classes.loader(); loader != null; loader = loader.getParent()) {
      Class<?> loaded = (Class<?>) findLoaded.invoke(loader, className);
      if (loaded != null) {
        ClassFile file = ClassFile.of(loaded);
        return file == null || !new LoadedConstants(loaded).agreesWith(file);
      }
    }
    return false;
  }

  /** Whether the file is on the class path that the JVM started with, whose classes see no later jar. */
  public static boolean isOnFirstClassPath(String name) {
    return Classes.loaderNamed("application").getResource(name) != null;
  }

  public static void appendToFirstClassPath(String jar) throws Throwable {
    ClassLoader loader = Classes.loaderNamed("application");
    Access.declaredMethod(loader.getClass(), "appendToClassPathForInstrumentation", String.class).invoke(loader, jar);
  }
}
