/** Iterators that are half-way through a JDK collection, whose storage a load builds anew. */
package cloudpicklejx.iterators;
