/** Finds all that a copy would lack, for {@code cloudpickle_jx.explain}. It reports names, and never values. */
package cloudpicklejx.explain;
