/** Lambdas and method references: which expression made one, and how to make it again. */
package cloudpicklejx.lambdas;
