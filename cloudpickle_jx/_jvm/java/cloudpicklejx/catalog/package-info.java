/** Picks the codec for a class, or for a name in a stream, from those of all the packages below. */
package cloudpicklejx.catalog;
