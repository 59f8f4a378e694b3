package dev.hapax.host.log;

import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxyUtil;
import ch.qos.logback.core.LayoutBase;
import dev.hapax.messaging.RequestIds;
import java.io.StringWriter;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.ObjectWriteContext;
import tools.jackson.core.json.JsonFactory;

/** Writes each event as one line of JSON, so that a user's text cannot forge an event. */
final class JsonLines extends LayoutBase<ILoggingEvent> {
  private static final JsonFactory JSON = new JsonFactory();

  private final Map<String, String> constants;

  JsonLines(Map<String, String> constants) {
    this.constants = new TreeMap<>(constants);
  }

  /** This runs on the thread that logs, so it can read that thread's request id. */
  @Override
  public String doLayout(ILoggingEvent event) {
    var line = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(ObjectWriteContext.empty(), line)) {
      json.writeStartObject();
      json.writeStringProperty(
          "time", event.getInstant().truncatedTo(ChronoUnit.MILLIS).toString());
      json.writeStringProperty("level", event.getLevel().toString());
      constants.forEach(json::writeStringProperty);
      json.writeStringProperty("logger", event.getLoggerName());
      RequestIds.current().ifPresent(id -> json.writeStringProperty("request", id));
      json.writeStringProperty("message", event.getFormattedMessage());
      if (event.getKeyValuePairs() != null) {
        event
            .getKeyValuePairs()
            .forEach(it -> json.writeStringProperty(it.key, String.valueOf(it.value)));
      }
      if (event.getThrowableProxy() != null) {
        json.writeStringProperty("error", ThrowableProxyUtil.asString(event.getThrowableProxy()));
      }
      json.writeEndObject();
    }
    return line + "\n";
  }
}
