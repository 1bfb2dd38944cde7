/**
 * What streams do with the facts that the package {@code statics} finds.
 *
 * <p>The writer and the reader speak to {@link StaticsWriter} and {@link StaticsReader} only. {@link StaticState} is
 * the one way in which other static state travels, and only when the user asks.
 */
package cloudpicklejx.staticcodecs;
