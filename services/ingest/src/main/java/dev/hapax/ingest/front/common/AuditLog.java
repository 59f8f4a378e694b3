package dev.hapax.ingest.front.common;

import dev.hapax.api.AccessKeyApi;
import dev.hapax.host.log.Logs;
import dev.hapax.http.Exchange;
import dev.hapax.messaging.Time;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LoggingEventBuilder;

/**
 * Logs who did what, once it is known how the request ended. It holds names, but no content,
 * metadata or secret.
 */
public final class AuditLog {
  private static final Logger LOG = LoggerFactory.getLogger(Logs.AUDIT);

  /** Anyone can cause denials, and should not push the rest out of the log with them. */
  private static final int DENIALS_PER_SECOND = 5;

  private static final int MAX_DENIED_PATH = 200;

  /** The header's end is kept, since that is what the operator's own proxies added. */
  private static final int MAX_FORWARDED_FOR = 200;

  /** Matches the actions on object data, as opposed to those on its locks, keys and settings. */
  private static final Pattern ON_DATA =
      Pattern.compile(
          "\\w+ /v1/buckets/\\{bucket}/(?!versions/|keys).*|(Put|Post|Copy|Delete)Objects?(Tagging)?|\\w*(MultipartUpload|UploadPart)\\w*");

  private static final Set<String> READING = Set.of("GET", "HEAD", "OPTIONS");

  /** This route changes nothing, but a tenant should be able to learn who has seen its keys. */
  private static final String OPERATOR_LISTS_KEYS = "GET " + AccessKeyApi.TENANT_ACCESS_KEYS.path();

  private final boolean logsAll;
  private final TokenBucket anonymousDenials;
  private final TokenBucket tenantDenials;

  /**
   * Unless it logs all, it logs changes to tenants, keys, buckets, locks and the cluster, the
   * operator's listings of keys, and whatever is denied.
   */
  public AuditLog(boolean logsAll, Time time) {
    this.logsAll = logsAll;
    anonymousDenials = new TokenBucket(DENIALS_PER_SECOND, time);
    tenantDenials = new TokenBucket(DENIALS_PER_SECOND, time);
  }

  /** The action is a route, or one of S3's operations. */
  public void record(String action, Exchange exchange) {
    boolean denied = exchange.status() == 401 || exchange.status() == 403;
    boolean isKnown = exchange.notes().containsKey("actor");
    boolean wanted =
        denied
            ? (isKnown && logsAll) || (isKnown ? tenantDenials : anonymousDenials).tryTakeOne()
            : isKnown
                && exchange.status() != 429
                && (logsAll || isChange(action, exchange) || action.equals(OPERATOR_LISTS_KEYS));
    if (wanted) {
      String path = exchange.target().path();
      Map<String, String> fields = new LinkedHashMap<>(exchange.notes());
      // The query is left out, since it may hold a signature.
      fields.put(
          "path", denied ? path.substring(0, Math.min(path.length(), MAX_DENIED_PATH)) : path);
      fields.put("status", Integer.toString(exchange.status()));
      fields.put("peer", exchange.peer());
      exchange
          .header("X-Forwarded-For")
          .ifPresent(it ->
              fields.put(
                  "forwardedFor", it.substring(Math.max(0, it.length() - MAX_FORWARDED_FOR))));
      LoggingEventBuilder event = LOG.atInfo();
      for (Map.Entry<String, String> field : fields.entrySet()) {
        event = event.addKeyValue(field.getKey(), field.getValue());
      }
      event.log(action);
    }
  }

  private static boolean isChange(String action, Exchange exchange) {
    return !READING.contains(exchange.method())
        && !action.equals("none")
        && (!ON_DATA.matcher(action).matches()
            || exchange.header("x-amz-bypass-governance-retention").isPresent()
            || exchange.notes().containsKey("bypassGovernance"));
  }
}
