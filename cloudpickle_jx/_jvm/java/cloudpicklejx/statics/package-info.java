/**
 * Constants, singletons and static state.
 *
 * <p>A <em>constant</em> is an object that a load finds in the loader's own static fields instead of
 * copying. {@link ConstantFinder} tells which objects those are, from what {@link Holdings} has seen
 * of the initialized classes. {@link ClassState} is the part of a class's static fields that travels.
 * The writer and the reader speak to {@link StaticsWriter} and {@link StaticsReader} only.
 */
package cloudpicklejx.statics;
