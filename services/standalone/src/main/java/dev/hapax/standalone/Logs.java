package dev.hapax.standalone;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.LoggerContext;
import ch.qos.logback.classic.encoder.PatternLayoutEncoder;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.ConsoleAppender;
import ch.qos.logback.core.OutputStreamAppender;
import ch.qos.logback.core.rolling.FixedWindowRollingPolicy;
import ch.qos.logback.core.rolling.RollingFileAppender;
import ch.qos.logback.core.rolling.SizeBasedTriggeringPolicy;
import ch.qos.logback.core.util.FileSize;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;

/** Our own warnings go to the terminal. They and the libraries' go to at most 30 MB of files. */
final class Logs {
  private static final String PATTERN =
      "%d{yyyy-MM-dd'T'HH:mm:ss.SSSX} %-5level %logger{0}: %replace(%msg){'\\p{Cntrl}', '?'}%n";

  private Logs() {}

  static void writeTo(Path folder) {
    System.setProperty("org.springframework.boot.logging.LoggingSystem", "none");
    SLF4JBridgeHandler.removeHandlersForRootLogger();
    SLF4JBridgeHandler.install();
    var context = (LoggerContext) LoggerFactory.getILoggerFactory();
    context.reset();

    var root = context.getLogger(org.slf4j.Logger.ROOT_LOGGER_NAME);
    root.setLevel("info".equalsIgnoreCase(System.getenv("HAPAX_LOG")) ? Level.INFO : Level.WARN);
    root.addAppender(started(files(context, folder), context));

    var terminal = new ConsoleAppender<ILoggingEvent>();
    terminal.setTarget("System.err");
    context.getLogger("dev.hapax").addAppender(started(terminal, context));

    // Its messages about a malformed request quote the request, which may be content or metadata.
    context.getLogger("reactor.netty").setLevel(Level.OFF);
  }

  private static RollingFileAppender<ILoggingEvent> files(LoggerContext context, Path folder) {
    var files = new RollingFileAppender<ILoggingEvent>();
    files.setContext(context);
    files.setFile(folder.resolve("hapax.log").toString());

    var older = new FixedWindowRollingPolicy();
    older.setContext(context);
    older.setParent(files);
    older.setFileNamePattern(folder.toString().replaceAll("[%()]", "\\\\$0") + "/hapax.%i.log");
    older.setMaxIndex(2);
    older.start();
    files.setRollingPolicy(older);

    var bySize = new SizeBasedTriggeringPolicy<ILoggingEvent>();
    bySize.setContext(context);
    bySize.setMaxFileSize(FileSize.valueOf("10MB"));
    bySize.start();
    files.setTriggeringPolicy(bySize);
    return files;
  }

  private static OutputStreamAppender<ILoggingEvent> started(
      OutputStreamAppender<ILoggingEvent> appender, LoggerContext context) {
    var encoder = new PatternLayoutEncoder();
    encoder.setContext(context);
    encoder.setPattern(PATTERN);
    encoder.start();
    appender.setContext(context);
    appender.setEncoder(encoder);
    appender.start();
    return appender;
  }
}
