package dev.hapax.s3.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.http.Exchange;

/** Writes a response document. Whatever text it is given stays text. */
public final class XmlOut {
  private static final String DECLARATION = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";

  private final StringBuilder xml = new StringBuilder(DECLARATION);
  private final String root;

  public XmlOut(String root) {
    this.root = root;
    // Clients know an error by a root without a namespace.
    xml.append('<')
        .append(root)
        .append(root.equals("Error") ? ">" : " xmlns=\"http://s3.amazonaws.com/doc/2006-03-01/\">");
  }

  public XmlOut add(String name, Object value) {
    return group(name, () -> text(value));
  }

  public XmlOut addIf(boolean present, String name, Object value) {
    return present ? add(name, value) : this;
  }

  /** The element holds what the last argument adds. Its name may be followed by attributes. */
  public XmlOut group(String name, Runnable content) {
    xml.append('<').append(name).append('>');
    content.run();
    xml.append("</").append(name.split(" ", 2)[0]).append('>');
    return this;
  }

  public XmlOut owner(String element, String owner) {
    return group(element, () -> add("ID", owner).add("DisplayName", owner));
  }

  public XmlOut text(Object value) {
    value.toString().codePoints().forEach(this::append);
    return this;
  }

  public byte[] toBytes() {
    return (xml + "</" + root + ">").getBytes(UTF_8);
  }

  public void send(Exchange exchange, int status) {
    exchange.send(status, "application/xml", toBytes());
  }

  /** XML 1.0 has no way to write most controls. Like S3, this gives references all the same. */
  private void append(int character) {
    switch (character) {
      case '<' -> xml.append("&lt;");
      case '>' -> xml.append("&gt;");
      case '&' -> xml.append("&amp;");
      case '"' -> xml.append("&quot;");
      default -> {
        if (character < ' ' || character == 0xfffe || character == 0xffff) {
          xml.append("&#").append(character).append(';');
        } else {
          xml.appendCodePoint(character);
        }
      }
    }
  }
}
