package dev.hapax.ingest.front.rest;

import com.google.protobuf.Parser;
import dev.hapax.api.Endpoint;
import dev.hapax.api.Param;
import dev.hapax.api.json.Json;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.operations.access.Caller;
import dev.hapax.ingest.operations.objects.Names;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.catalog.CatalogQuery;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.regex.Matcher;

/** A request that has matched its endpoint, and whose token has been checked. */
public record RestRequest<B>(
    Endpoint<B, ?> endpoint,
    Exchange exchange,
    Matcher path,
    Optional<Caller> tenant,
    boolean isOperator,
    AtomicInteger status) {
  /** Returns the caller of a route that needs a tenant's token. */
  public Caller caller() {
    return tenant.orElseThrow();
  }

  /** Chooses another of the endpoint's statuses than its first. */
  public void setStatus(int code) {
    status.set(code);
  }

  /** Reads the JSON body. A handler calls this once, after it has checked the caller's rights. */
  public B body() {
    return body(Exchange.MAX_SHORT_BODY_BYTES);
  }

  public B body(int maxBytes) {
    return Json.readRequest(exchange.shortBody(maxBytes), endpoint.body());
  }

  /** Reads a protobuf body. One that does not parse is the client's mistake, and not damage. */
  public <T> T message(Format format, Parser<T> parser) {
    try {
      return format.decode(exchange.shortBody(), parser);
    } catch (Refusal refusal) {
      throw refusal.isFault() ? Refusal.invalid(refusal.getMessage()) : refusal;
    }
  }

  public Optional<String> find(Param param) {
    String name = param.wireName();
    if (path.namedGroups().containsKey(name)) {
      return Optional.of(Exchange.percentDecoded(path.group(name)));
    }
    return param.isHeader()
        ? exchange.header(name)
        : Optional.ofNullable(exchange.target().parameters().get(name));
  }

  /** Returns the value, or an empty string if the request has none. */
  public String get(Param param) {
    return find(param).orElse("");
  }

  public boolean flag(Param param) {
    String text = find(param).orElse("false");
    Refusal.require(text.matches("true|false"), param.wireName() + " must be true or false");
    return text.equals("true");
  }

  public void setHeader(Param header, Object value) {
    exchange.setHeader(header.wireName(), value);
  }

  public String bucket() {
    return Names.bucket(get(Param.BUCKET));
  }

  public ObjectName object() {
    return Names.object(caller(), get(Param.BUCKET), get(Param.KEY));
  }

  /** Returns a parameter that is compared with keys, and so is no longer than one. */
  public String keyPart(Param param) {
    return Names.keySized(get(param), param.wireName());
  }

  /** Returns the size of a page. Too large a limit gives a full page. */
  public int limit() {
    String text = get(Param.LIMIT);
    if (text.isEmpty()) {
      return Limits.MAX_LIST_ENTRIES;
    }
    Refusal.require(text.matches("0*[1-9]\\d{0,17}"), "limit must be a whole number from 1 up");
    return (int) Math.min(Long.parseLong(text), Limits.MAX_LIST_ENTRIES);
  }

  public CatalogQuery.ListObjects.Builder keyRange() {
    return CatalogQuery.ListObjects.newBuilder()
        .setBucket(bucket())
        .setPrefix(keyPart(Param.PREFIX))
        .setDelimiter(keyPart(Param.DELIMITER))
        .setAfter(keyPart(Param.AFTER))
        .setLimit(limit());
  }

  public Optional<VersionId> version(Param param) {
    String rule = param.wireName() + " must be a version as the listing gave it";
    return find(param).map(it -> VersionIds.parse(it).orElseThrow(() -> Refusal.invalid(rule)));
  }

  /** Notes a bypass for the audit log, since it can destroy what a lock protects. */
  public boolean bypassesGovernance() {
    boolean asked = flag(Param.BYPASS_GOVERNANCE);
    if (asked) {
      exchange.note("bypassGovernance", "true");
    }
    return asked;
  }
}
