package cloudpicklejx.jdk;

import cloudpicklejx.Jdk;
import cloudpicklejx.Refusal;
import cloudpicklejx.access.NamedFields;
import cloudpicklejx.codec.Codec;
import javax.swing.event.EventListenerList;
import javax.swing.text.AbstractDocument;
import javax.swing.undo.UndoManager;

/** A Swing document's hook drops its listeners. Swing's own components register again, and the program's do not. */
final class TextDocuments extends Chooser {
  static final String BASE_CLASS = "javax.swing.text.AbstractDocument";

  private TextDocuments(Codec usual) {
    super(usual);
  }

  static Codec around(Codec usual) {
    return new TextDocuments(usual);
  }

  @Override
  Codec exceptionFor(Object document) {
    Object listeners = NamedFields.of(AbstractDocument.class).get(document, "listenerList");
    for (Object listener : ((EventListenerList) listeners).getListenerList()) {
      if (!Jdk.owns(listener.getClass()) || listener instanceof UndoManager) {
        throw new Refusal("Swing would load this document without its listener, a " + listener.getClass().getName());
      }
    }
    return null;
  }
}
