/** The Java half of cloudpickle_jx. This package holds the two errors that reach Python. */
package cloudpicklejx;
