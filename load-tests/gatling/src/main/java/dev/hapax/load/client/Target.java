package dev.hapax.load.client;

import java.net.URI;
import java.time.Duration;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.jspecify.annotations.Nullable;

/**
 * The ingest nodes, and how long to bear with them.
 *
 * @param tls null for the JDK's own roots
 * @param timeout how long an attempt may move no byte
 * @param patience how long after the first attempt another may begin
 */
public record Target(
    List<URI> nodes, @Nullable SSLContext tls, Duration timeout, Duration patience) {}
