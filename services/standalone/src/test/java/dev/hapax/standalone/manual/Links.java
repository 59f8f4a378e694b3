package dev.hapax.standalone.manual;

import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.commonmark.ext.heading.anchor.IdGenerator;
import org.commonmark.node.Code;
import org.commonmark.node.Heading;
import org.commonmark.node.HtmlBlock;
import org.commonmark.node.HtmlInline;
import org.commonmark.node.Image;
import org.commonmark.node.Link;
import org.commonmark.node.Node;
import org.commonmark.node.Text;

/** Follows a page's relative links. */
final class Links {
  private static final Pattern IN_HTML = Pattern.compile("\\b(?:src|srcset|href)=\"([^\"]+)\"");

  private Links() {}

  static List<String> brokenIn(Page page) {
    return page.all(Node.class)
        .flatMap(Links::targetsOf)
        .filter(it -> !resolves(page, URI.create(it)))
        .toList();
  }

  private static Stream<String> targetsOf(Node node) {
    return switch (node) {
      case Link link -> Stream.of(link.getDestination());
      case Image image -> Stream.of(image.getDestination());
      case HtmlBlock html -> targetsIn(html.getLiteral());
      case HtmlInline html -> targetsIn(html.getLiteral());
      default -> Stream.empty();
    };
  }

  private static Stream<String> targetsIn(String html) {
    return IN_HTML.matcher(html).results().map(it -> it.group(1));
  }

  private static boolean resolves(Page page, URI link) {
    if (link.isAbsolute()) {
      return true;
    }
    Path file = link.getPath().isEmpty() ? page.file() : page.file().resolveSibling(link.getPath());
    return Files.exists(file)
        && (link.getFragment() == null
            || !Page.isOne(file)
            || anchorsOf(Page.read(file)).contains(link.getFragment()));
  }

  private static List<String> anchorsOf(Page page) {
    IdGenerator ids = IdGenerator.builder().build();
    return page.all(Heading.class)
        .map(it -> Page.within(it).map(Links::textOf).collect(Collectors.joining()))
        .map(ids::generateId)
        .toList();
  }

  private static String textOf(Node node) {
    return switch (node) {
      case Text text -> text.getLiteral();
      case Code code -> code.getLiteral();
      default -> "";
    };
  }
}
