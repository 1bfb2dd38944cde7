/** What a codec is and what it sees of a dump and a load, with the codecs of values and arrays. */
package cloudpicklejx.codec;
