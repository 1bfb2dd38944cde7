/** Ordinary objects, one class of their hierarchy at a time, and the serialization contract's hooks. */
package cloudpicklejx.objects;
