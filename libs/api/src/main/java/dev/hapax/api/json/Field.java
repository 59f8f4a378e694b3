package dev.hapax.api.json;

import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;

/**
 * The description and limits of a JSON field. The server enforces the limits when it reads a
 * request, and the OpenAPI document shows them.
 */
@Retention(RetentionPolicy.RUNTIME)
public @interface Field {
  /** The description. */
  String value() default "";

  /** The lower bound of a number, or of the length of a string or list. */
  long min() default Long.MIN_VALUE;

  long max() default Long.MAX_VALUE;

  /** The values that a string, or each string of a list, may have, separated by spaces. */
  String oneOf() default "";

  /** The length of a {@code ByteString}, which JSON holds in hex. In an answer it may be empty. */
  int bytes() default 0;

  /** A regular expression for the document. The handler enforces it, with a clearer message. */
  String pattern() default "";

  /** The value of a field that is left out: a string as it is, and anything else as JSON. */
  String orElse() default "";

  /** Says whether an optional field refuses null, which otherwise counts as left out. */
  boolean refusesNull() default false;

  /** Says whether this record's fields stand directly in the enclosing object. */
  boolean inline() default false;
}
