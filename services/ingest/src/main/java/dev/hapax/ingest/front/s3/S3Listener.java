package dev.hapax.ingest.front.s3;

import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.common.AuditLog;
import dev.hapax.ingest.front.common.Faults;
import dev.hapax.ingest.front.common.RequestTimes;
import dev.hapax.ingest.front.common.Requests;
import dev.hapax.s3.S3Server;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;

/** Puts S3's requests among the node's, in the metrics and in the logs. */
public final class S3Listener implements S3Server.Listener {
  private final Requests requests;
  private final AuditLog audit;
  private final RequestTimes times;

  public S3Listener(Requests requests, AuditLog audit, MeterRegistry metrics) {
    this.requests = requests;
    this.audit = audit;
    times = new RequestTimes(metrics, "hapax.s3.requests", "operation");
  }

  @Override
  public String began(Exchange exchange) {
    return requests.begin(exchange);
  }

  @Override
  public void failed(String operation, RuntimeException failure) {
    Faults.log("S3 " + operation, failure);
  }

  @Override
  public void served(String operation, Exchange exchange, Duration time) {
    times.record(operation, exchange.status(), time);
    audit.record(operation, exchange);
  }
}
