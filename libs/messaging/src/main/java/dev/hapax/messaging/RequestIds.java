package dev.hapax.messaging;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;

/**
 * The id of the client's request that a thread works for. It travels in a Kafka header, and ends up
 * in the logs.
 */
public final class RequestIds {
  private static final String HEADER = "request-id";
  private static final Pattern FORM = Pattern.compile("[A-Za-z0-9._:,-]{1,1024}");

  /** A container may hold the segments of thousands of requests. */
  private static final int MAX_JOINED = 8;

  /** Threads inherit the id, since a request's steps run on threads that it starts. */
  private static final InheritableThreadLocal<String> CURRENT = new InheritableThreadLocal<>();

  private record IdHeader(String key, byte[] value) implements Header {}

  private RequestIds() {}

  public static Optional<String> current() {
    return Optional.ofNullable(CURRENT.get());
  }

  public static void set(Optional<String> id) {
    id.ifPresentOrElse(CURRENT::set, CURRENT::remove);
  }

  /** Sets the current id to the first few ids of these records, with commas between them. */
  public static void setFrom(Stream<Headers> records) {
    String ids =
        records
            .map(it -> it.lastHeader(HEADER))
            .filter(it -> it != null && it.value() != null)
            .map(it -> new String(it.value(), US_ASCII))
            .distinct()
            .limit(MAX_JOINED)
            .collect(Collectors.joining(","));
    set(Optional.of(ids).filter(FORM.asMatchPredicate()));
  }

  public static List<Header> headers() {
    return current().stream()
        .<Header>map(id -> new IdHeader(HEADER, id.getBytes(US_ASCII)))
        .toList();
  }
}
