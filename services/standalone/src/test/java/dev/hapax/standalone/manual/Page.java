package dev.hapax.standalone.manual;

import dev.hapax.standalone.fixture.Checkout;
import dev.hapax.standalone.fixture.Folders;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.node.Node;
import org.commonmark.parser.Parser;

/** A Markdown file. */
record Page(Path file, Node document) {
  static List<Page> all() throws IOException {
    return Stream.concat(
            Stream.of(Checkout.ROOT.resolve("README.md")),
            Folders.files(Checkout.ROOT.resolve("docs")).stream().filter(Page::isOne))
        .map(Page::read)
        .toList();
  }

  static boolean isOne(Path file) {
    return file.toString().endsWith(".md");
  }

  static Page read(Path file) {
    try {
      return new Page(file, Parser.builder().build().parse(Files.readString(file)));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** In the order of the text. */
  static Stream<Node> within(Node node) {
    return Stream.concat(
        Stream.of(node),
        Stream.iterate(node.getFirstChild(), it -> it != null, Node::getNext)
            .flatMap(Page::within));
  }

  <T extends Node> Stream<T> all(Class<T> type) {
    return within(document).filter(type::isInstance).map(type::cast);
  }

  List<Example> examples() {
    return all(FencedCodeBlock.class)
        .filter(it -> it.getInfo().matches("sh|bash|shell"))
        .map(Example::of)
        .toList();
  }

  @Override
  public String toString() {
    return file.getFileName().toString();
  }
}
