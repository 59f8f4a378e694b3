package dev.hapax.ingest.s3;

import dev.hapax.ingest.http.Faults;
import dev.hapax.s3.S3Server;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;

/** Puts S3's requests in the metrics, and its faults in the log. */
public record S3Watch(MeterRegistry metrics) implements S3Server.Listener {
  @Override
  public void failed(String operation, RuntimeException failure) {
    Faults.log("S3 " + operation, failure);
  }

  @Override
  public void served(String operation, int status, Duration time) {
    metrics
        .timer("hapax.s3.requests", "operation", operation, "status", Integer.toString(status))
        .record(time);
  }
}
