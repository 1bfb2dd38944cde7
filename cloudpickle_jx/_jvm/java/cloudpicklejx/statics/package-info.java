/**
 * Facts about static state. Nothing here writes, reads or copies an object.
 *
 * <p>A <em>value</em> is an object that cannot change. A <em>constant</em> holds only values and sits in a static field
 * or container. A <em>singleton</em> has state of its own, and its class's structure shows that it is the only one.
 * {@link StaticObjects} finds both. A <em>counter</em> is a static integer that constructors count up, and a
 * <em>setting</em> is a static field that a caller can set. {@link UsedFields} finds those two.
 */
package cloudpicklejx.statics;
