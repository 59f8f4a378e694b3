package dev.hapax.ingest.front.rest.node;

import dev.hapax.api.Endpoint;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.Router;
import java.util.function.Consumer;

/** Serves the console's files. For all else the console uses the public API. */
public final class ConsoleRoutes implements Router.Routes {
  /** The policy allows no other origin, no inline script, and no string that becomes markup. */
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
    add(router, "/", ConsoleRoutes::redirect);
    add(router, "/console", ConsoleRoutes::redirect);
    add(router, "/console/", file("index.html", "text/html"));
    add(router, "/console/console.js", file("console.js", "text/javascript"));
    add(router, "/console/console.css", file("console.css", "text/css"));
    add(router, "/console/icon.svg", file("icon.svg", "image/svg+xml"));
  }

  private static void add(Router router, String path, Consumer<Exchange> handler) {
    var endpoint = Endpoint.route(Endpoint.Access.ANYONE, "GET " + path, "The console");
    router.raw(endpoint, request -> handler.accept(request.exchange()));
  }

  /** The location is relative, as every link in the console is, so a proxy may add a prefix. */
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
