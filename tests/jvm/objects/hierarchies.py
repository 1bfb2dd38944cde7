"""The source of seeded class hierarchies with every mix of serialization hooks."""

import random

#: By style: what writeObject and readObject do, or None for no such method. `@` is the class's level.
STYLES = {
    "none": (None, None),
    "write": ("out.defaultWriteObject(); out.writeInt(1); out.writeObject(linkExtra@);", None),
    "read": (None, "in.defaultReadObject(); derived@ = number@ + 1;"),
    "both": (
        'out.defaultWriteObject(); out.writeUTF("x"); out.writeObject(linkExtra@);',
        "in.defaultReadObject(); SAW in.readUTF(); linkExtra@ = in.readObject();",
    ),
    "before": (
        "out.writeObject(linkExtra@); out.defaultWriteObject();",
        "linkExtra@ = in.readObject(); SAW in.defaultReadObject();",
    ),
    "unread": ("out.defaultWriteObject(); out.writeObject(linkExtra@);", "in.defaultReadObject();"),
    "fields": (
        'var fields = out.putFields(); fields.put("number@", -number@); fields.put("linkA@", linkB@);'
        " out.writeFields();",
        'var fields = in.readFields(); SAW number@ = fields.get("number@", 0);'
        ' linkB@ = fields.get("linkA@", null);',
    ),
    "staged": (
        'Object kept = linkA@; linkA@ = new LinkedList<>(List.of("staged")); out.defaultWriteObject();'
        " ((List<?>) linkA@).clear(); linkA@ = kept;",
        "in.defaultReadObject();",
    ),
    "resets": (None, "in.defaultReadObject(); reset();"),
    "validates": (
        None,
        "in.registerValidation(() -> derived@ = number@, 0); in.defaultReadObject();",
    ),
    "unshared": (
        "out.defaultWriteObject(); out.writeUnshared(new Object[] {linkExtra@});",
        "in.defaultReadObject(); linkExtra@ = ((Object[]) in.readUnshared())[0];",
    ),
}
#: The lowest class rebuilds the shelf of a plain superclass.
RESTOCKS = (
    "out.defaultWriteObject(); out.writeObject(shelf.toArray());",
    "in.defaultReadObject(); SAW Collections.addAll(shelf, (Object[]) in.readObject());"
    " view = Collections.unmodifiableList(shelf);",
)
SHELF = """
public static class Shelf {
  public final List<Object> shelf = new ArrayList<>();
  public Shelf() { Trial.saw("constructor", null, null); }
}
"""
EXTERNAL = """
public void writeExternal(ObjectOutput out) throws IOException {
  Trial.saw("writeExternal", out, this); out.writeInt(number0); out.writeObject(linkA0);
}
public void readExternal(ObjectInput in) throws IOException, ClassNotFoundException {
  Trial.saw("readExternal", in, this); number0 = in.readInt(); linkA0 = in.readObject();
}
"""
ENDINGS = {
    "none": "",
    "resolves to itself": 'Object readResolve() { Trial.saw("readResolve", null, this); return this; }',
    "replaced by itself": 'Object writeReplace() { Trial.saw("writeReplace", null, this); return this; }',
    "unshared field": """
        private static final ObjectStreamField[] serialPersistentFields = {
          new ObjectStreamField("number@", int.class), new ObjectStreamField("linkA@", Object.class),
          new ObjectStreamField("own", Object[].class, true), new ObjectStreamField("twin", Object[].class)};
        public Object[] own = {"own"}, twin = own;
    """,
    "proxy": """
        Object writeReplace() { Trial.saw("writeReplace", null, this); return new Form(linkA@, number@); }
        public static class Form implements Serializable {
          public Object link; public int number;
          Form(Object link, int number) { this.link = link; this.number = number; }
          private void readObject(ObjectInputStream in) throws Exception {
            Trial.saw("form", in, this); in.defaultReadObject();
          }
          Object readResolve() { NAME made = new NAME(); made.linkA@ = link; made.number@ = number; return made; }
        }
    """,
}


def _hooks(write, read):
    methods = ""
    for name, stream, kind, body in (
        ("writeObject", "out", "Output", write),
        ("readObject", "in", "Input", read),
    ):
        if body is not None:
            saw = f'Trial.saw("{name}@", {stream}, this);'
            body = body.replace("SAW", saw)
            methods += f"private void {name}(Object{kind}Stream {stream}) throws Exception {{ {saw} {body} {saw} }}\n"
    return methods


def _hierarchy(number, rng):
    """Its source, the name of its lowest class, and whether that travels as another object."""
    has_shelf, is_external = rng.random() < 0.2, rng.random() < 0.1
    levels = 1 if is_external else rng.randint(1, 3)
    ending = rng.choice(["none", "none", *ENDINGS])
    source, parent = "", "Shelf" if has_shelf and not is_external else "Object"
    for level in range(levels):
        name, is_lowest = f"C{number}_{level}", level == levels - 1
        body = "public int number@; public Object linkA@, linkB@;\n"
        body += "public transient int derived@; public transient Object linkExtra@;\n"
        # A superclass's hook reaches the subclass's fields through this.
        body += f"void reset() {{ {'super.reset(); number@ = -1;' if level else ''} }}\n"
        if is_external:
            body += EXTERNAL
        elif has_shelf and is_lowest:
            body += "public transient List<Object> view;\n" + _hooks(*RESTOCKS)
        else:
            body += _hooks(*STYLES[rng.choice(list(STYLES))])
        body += ENDINGS[ending].replace("NAME", name) if is_lowest else ""
        contract = "Externalizable" if is_external else "Serializable"
        source += f"public static class {name} extends {parent} implements {contract} {{\n{body}}}\n".replace(
            "@", str(level)
        )
        parent = name
    return source, parent, ending == "proxy"


def generate(count):
    """The source of the class `Generated`, and by nested class whether it has a serialization proxy."""
    rng = random.Random(1)
    made = [_hierarchy(number, rng) for number in range(count)]
    imports = "import contract.Trial; import java.io.*; import java.util.*;"
    body = SHELF + "".join(source for source, _, _ in made)
    return f"{imports}\npublic class Generated {{\n{body}}}", {name: proxied for _, name, proxied in made}
