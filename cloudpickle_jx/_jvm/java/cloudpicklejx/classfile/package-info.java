/** Reads class files, for what reflection does not tell: the code of a method. */
package cloudpicklejx.classfile;
