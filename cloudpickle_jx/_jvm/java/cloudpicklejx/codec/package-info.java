/** How one class's objects become records and come back, and the codecs of values and arrays. */
package cloudpicklejx.codec;
