package cloudpicklejx;

/** Why a stream cannot be loaded, in words meant for the user. */
public final class LoadFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;
  private boolean blamesJdk;
  /** Null unless the application's classes have changed. */
  private transient ClassChanges changes;

  public LoadFailure(String message) {
    super(message);
  }

  public LoadFailure(String message, Throwable cause) {
    super(message, cause);
  }

  public static LoadFailure damaged(String detail) {
    return new LoadFailure("the stream is damaged: " + detail);
  }

  public static LoadFailure changed(Class<?> type, String detail) {
    return of(new ClassChanges().beyondMigration(type, detail));
  }

  public static LoadFailure of(ClassChanges changes) {
    if (changes.concernsJdk) {
      return ofJdk(changes.toString());
    }
    LoadFailure failure = new LoadFailure(null);
    failure.changes = changes;
    return failure;
  }

  public boolean listsChanges() {
    return changes != null;
  }

  /** This failure, which from now on also lists the other's changes. */
  public LoadFailure and(LoadFailure other) {
    if (other.listsChanges()) {
      changes.addAll(other.changes);
    }
    return this;
  }

  @Override
  public String getMessage() {
    return listsChanges() ? changes.toString() : super.getMessage();
  }

  /** A failure that comes from a difference between two JDKs. The reader adds which they are. */
  public static LoadFailure ofJdk(String message) {
    LoadFailure failure = new LoadFailure(message);
    failure.blamesJdk = true;
    return failure;
  }

  /** This failure, naming both JDKs if it comes from them. {@code writer} is 0 where the stream does not say. */
  public LoadFailure between(int writer) {
    if (!blamesJdk) {
      return this;
    }
    String wrote = writer == 0 ? "another JDK" : "JDK " + writer;
    return new LoadFailure(
        getMessage() + ". The stream was written on " + wrote + ", and this is JDK " + Jdk.VERSION
            + ": load it on the JDK that wrote it");
  }

  public static LoadFailure during(String typeName, Throwable cause) {
    return cause instanceof LoadFailure
        ? (LoadFailure) cause
        : new LoadFailure("rebuilding a " + typeName + " failed with " + cause, cause);
  }
}
