package cloudpicklejx;

/** Why a stream cannot be loaded, in words meant for the user. */
public final class LoadFailure extends RuntimeException {
  private static final long serialVersionUID = 1L;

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
    return new LoadFailure(
        "Java class " + type.getName() + " has changed since the stream was written: " + detail
            + ". Load it with the version of the class that wrote it");
  }

  public static LoadFailure during(String typeName, Throwable cause) {
    return cause instanceof LoadFailure
        ? (LoadFailure) cause
        : new LoadFailure("rebuilding a " + typeName + " failed with " + cause, cause);
  }
}
