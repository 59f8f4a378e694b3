package dev.hapax.host.log;

import static java.nio.charset.StandardCharsets.UTF_8;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.PatternLayout;
import ch.qos.logback.classic.pattern.ClassicConverter;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.Layout;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.encoder.LayoutWrappingEncoder;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.util.FileSize;
import dev.hapax.messaging.RequestIds;
import dev.hapax.protocol.Refusal;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Configures where a process's logs go. */
public final class Logs {
  /** The audit logger, whose events are written whatever the log level. */
  public static final String AUDIT = "audit";

  private static final String OURS = "dev.hapax";
  private static final String PATTERN =
      "%d{yyyy-MM-dd'T'HH:mm:ss.SSSX} %-5level %logger{0}: %replace(%msg%kvp){'\\p{Cntrl}', '?'}%request%n";

  private final LoggerContext context = (LoggerContext) LoggerFactory.getILoggerFactory();

  /** The libraries never log below INFO, where they would quote records and headers. */
  private Logs(Level ours, Level libraries) {
    System.setProperty("org.springframework.boot.logging.LoggingSystem", "none");
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    context.reset();
    context.getLogger(Logger.ROOT_LOGGER_NAME).setLevel(libraries);
    context.getLogger(OURS).setLevel(ours);
    context.getLogger(AUDIT).setLevel(Level.INFO);
    // Netty's messages quote a malformed request, which may hold content or metadata.
    context.getLogger("reactor.netty").setLevel(Level.OFF);
    // This logger warns of a setting for global stores, and Hapax has none.
    context.getLogger("org.apache.kafka.streams.StreamsConfig").setLevel(Level.ERROR);
  }

  /**
   * Sets up standalone's logs. Hapax's own events also go to the terminal, and the audit log has
   * its own files. The result remembers Kafka's last errors.
   */
  public static LastError toFolder(Path folder) {
    Level level = "info".equalsIgnoreCase(System.getenv("HAPAX_LOG")) ? Level.INFO : Level.WARN;
    var logs = new Logs(level, level);
    logs.attach(Logger.ROOT_LOGGER_NAME, logs.files(folder, "hapax", 2), text());
    logs.attach(OURS, console("System.err"), text());
    logs.attach(AUDIT, logs.files(folder, "audit", 19), new JsonLines(Map.of()));
    logs.context.getLogger(AUDIT).setAdditive(false);
    var lastError = new LastError();
    lastError.start();
    logs.context.getLogger("kafka").addAppender(lastError);
    logs.context.getLogger("org.apache.kafka").addAppender(lastError);
    return lastError;
  }

  /** Sets up the logs of a cluster's program. With debug, Kafka's clients also log rebalances. */
  public static void toStandardOutput(String level, String format, Map<String, String> constants) {
    Refusal.require(
        Set.of("warn", "info", "debug").contains(level), "--log-level must be warn, info or debug");
    Refusal.require(Set.of("json", "text").contains(format), "--log-format must be json or text");
    new Logs(Level.toLevel(level), level.equals("debug") ? Level.INFO : Level.WARN)
        .attach(
            Logger.ROOT_LOGGER_NAME,
            console("System.out"),
            format.equals("json") ? new JsonLines(constants) : text());
  }

  private static Layout<ILoggingEvent> text() {
    var layout = new PatternLayout();
    layout
        .getInstanceConverterMap()
        .put(
            "request",
            () ->
                new ClassicConverter() {
                  @Override
                  public String convert(ILoggingEvent event) {
                    return RequestIds.current().map(id -> " (request " + id + ")").orElse("");
                  }
                });
    layout.setPattern(PATTERN);
    return layout;
  }

  private static ConsoleAppender<ILoggingEvent> console(String target) {
    var console = new ConsoleAppender<ILoggingEvent>();
    console.setTarget(target);
    return console;
  }

  /** Returns an appender that rolls its file at 10 MB. */
  private RollingFileAppender<ILoggingEvent> files(Path folder, String name, int olderFiles) {
    var files = new RollingFileAppender<ILoggingEvent>();
    files.setContext(context);
    files.setFile(folder.resolve(name + ".log").toString());

    var older = new FixedWindowRollingPolicy();
    older.setContext(context);
    older.setParent(files);
    older.setFileNamePattern(
        folder.toString().replaceAll("[%()]", "\\\\$0") + "/" + name + ".%i.log");
    older.setMaxIndex(olderFiles);
    older.start();
    files.setRollingPolicy(older);

    var bySize = new SizeBasedTriggeringPolicy<ILoggingEvent>();
    bySize.setContext(context);
    bySize.setMaxFileSize(FileSize.valueOf("10MB"));
    bySize.start();
    files.setTriggeringPolicy(bySize);
    return files;
  }

  private void attach(
      String logger, OutputStreamAppender<ILoggingEvent> appender, Layout<ILoggingEvent> layout) {
    layout.setContext(context);
    layout.start();
    var encoder = new LayoutWrappingEncoder<ILoggingEvent>();
    encoder.setContext(context);
    encoder.setCharset(UTF_8);
    encoder.setLayout(layout);
    encoder.start();
    appender.setContext(context);
    appender.setEncoder(encoder);
    appender.start();
    context.getLogger(logger).addAppender(appender);
  }
}
