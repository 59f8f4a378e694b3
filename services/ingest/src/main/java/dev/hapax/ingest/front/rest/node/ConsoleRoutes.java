package dev.hapax.ingest.front.rest.node;

import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.Resources;
import dev.hapax.ingest.front.rest.Router;
import java.util.function.Consumer;

/** Serves the console's files. It has no route of its own besides: it uses the public API. */
public final class ConsoleRoutes implements Router.Routes {
  /** Nothing from elsewhere, no inline script, and no way for a string to become markup. */
  private static final String POLICY =
      String.join(
          "; ",
          "default-src 'none'",
          "script-src 'self'",
          "style-src 'self'",
          "img-src 'self'",
          "connect-src 'self'",
          "form-action 'self'",
          "frame-src 'self'",
          "frame-ancestors 'none'",
          "base-uri 'none'",
          "require-trusted-types-for 'script'",
          "trusted-types 'none'");

  @Override
  public void addTo(Router router) {
    router.forAnyone("GET /", ConsoleRoutes::redirect);
    router.forAnyone("GET /console", ConsoleRoutes::redirect);
    router.forAnyone("GET /console/", file("index.html", "text/html"));
    router.forAnyone("GET /console/console.js", file("console.js", "text/javascript"));
    router.forAnyone("GET /console/console.css", file("console.css", "text/css"));
    router.forAnyone("GET /console/icon.svg", file("icon.svg", "image/svg+xml"));
  }

  /** Relative, as every link in the console is, so that a proxy may add a prefix. */
  private static void redirect(Exchange exchange) {
    exchange.setHeader("Location", "console/");
    exchange.send(302);
  }

  private static Consumer<Exchange> file(String name, String type) {
    byte[] content = Resources.read("/console/" + name);
    return exchange -> {
      exchange.setHeader("Cache-Control", "no-cache");
      exchange.setHeader("Referrer-Policy", "no-referrer");
      exchange.setHeader("Cross-Origin-Opener-Policy", "same-origin");
      exchange.sendPage(POLICY, type + "; charset=utf-8", content);
    };
  }
}
