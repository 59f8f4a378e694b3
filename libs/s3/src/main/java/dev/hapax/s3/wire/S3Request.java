package dev.hapax.s3.wire;

import dev.hapax.http.Exchange;
import dev.hapax.http.WireText;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** A request as S3 reads it: which bucket and key it names, its parameters and its headers. */
public final class S3Request implements Fields {
  public static final String AMZ = "x-amz-";

  private static final Pattern PORT = Pattern.compile(":\\d*$");

  private final Exchange exchange;
  private final Map<String, String> parameters;

  /** Each char is a byte, as it was sent and signed. */
  private final SortedMap<String, String> headers = new TreeMap<>();

  private final SortedMap<String, String> withHoisted;
  private final String bucketInHost;
  private final String bucket;
  private final String key;

  /** A host of the form BUCKET.DOMAIN names the bucket, and then all of the path is the key. */
  public S3Request(Exchange exchange, List<String> domains) {
    this.exchange = exchange;
    exchange
        .headers()
        .forEach(it -> headers.merge(lower(it.getKey()), it.getValue(), (a, b) -> a + "," + b));
    bucketInHost =
        bucketIn(lower(PORT.matcher(headers.getOrDefault("host", "")).replaceFirst("")), domains);
    try {
      parameters = exchange.target().parameters();
      String path = exchange.target().path().replaceFirst("^/", "");
      String[] names =
          bucketInHost.isEmpty() ? path.split("/", 2) : new String[] {bucketInHost, path};
      bucket = Exchange.percentDecoded(names[0]);
      key = names.length == 2 ? Exchange.percentDecoded(names[1]) : "";
    } catch (Refusal malformed) {
      throw new S3Error(400, "InvalidURI", malformed.getMessage());
    }
    // A presigner may move headers into the query.
    withHoisted = new TreeMap<>(headers);
    parameters.forEach((name, value) -> {
      if (lower(name).startsWith(AMZ)) {
        withHoisted.putIfAbsent(lower(name), WireText.encode(value));
      }
    });
  }

  public Exchange exchange() {
    return exchange;
  }

  public String method() {
    return exchange.method();
  }

  /** Returns the bucket's name, which is empty if the request names no bucket. */
  public String bucket() {
    return bucket;
  }

  public String key() {
    return key;
  }

  public String bucketInHost() {
    return bucketInHost;
  }

  public Map<String, String> parameters() {
    return parameters;
  }

  public Optional<String> parameter(String name) {
    return Optional.ofNullable(parameters.get(name));
  }

  /** A whole number from 0, cut to what an int holds. */
  public static int count(String name, String text) {
    if (!text.matches("\\d{1,18}")) {
      throw S3Error.badArgument(name + " must be a whole number from 0 up");
    }
    return (int) Math.min(Long.parseLong(text), Integer.MAX_VALUE);
  }

  public Optional<Integer> count(String name) {
    return parameter(name).map(text -> count(name, text));
  }

  /** The entries that a listing asks for, cut to the most that a page has. */
  public int pageSize(String name) {
    return Math.min(count(name).orElse(Limits.MAX_LIST_ENTRIES), Limits.MAX_LIST_ENTRIES);
  }

  public SortedMap<String, String> sentHeaders() {
    return headers;
  }

  public SortedMap<String, String> sentOrHoisted() {
    return withHoisted;
  }

  @Override
  public Set<String> names() {
    return withHoisted.keySet();
  }

  @Override
  public Optional<String> get(String name) {
    return Optional.ofNullable(withHoisted.get(name))
        .map(it -> WireText.decode(it, "the header " + name));
  }

  public static String lower(String name) {
    return name.toLowerCase(Locale.ROOT);
  }

  /** The longest domain decides, so that one may lie below another. */
  private static String bucketIn(String host, List<String> domains) {
    return domains.stream()
        .filter(domain -> host.equals(domain) || host.endsWith("." + domain))
        .max(Comparator.comparingInt(String::length))
        .map(domain -> host.substring(0, Math.max(0, host.length() - domain.length() - 1)))
        .orElse("");
  }
}
