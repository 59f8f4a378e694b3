package dev.hapax.s3.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.StringReader;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** An element of a request's document. Namespaces and attributes do not count. */
public record XmlIn(String name, String text, List<XmlIn> children) {
  private static final int MAX_DEPTH = 8;

  /** A list of 10,000 parts has four for each. */
  private static final int MAX_ELEMENTS = 100_000;

  /** Refuses a document type, and so every entity but XML's own five. */
  public static XmlIn parse(byte[] document, String... roots) {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    factory.setProperty(XMLInputFactory.IS_SUPPORTING_EXTERNAL_ENTITIES, false);
    try {
      // As text: on bytes that are no UTF-8, the parser would print to standard error.
      String text = UTF_8.newDecoder().decode(ByteBuffer.wrap(document)).toString();
      XMLStreamReader reader =
          factory.createXMLStreamReader(new StringReader(text.replaceFirst("^\uFEFF", "")));
      reader.nextTag();
      XmlIn root = read(reader, 1, new AtomicInteger());
      while (reader.hasNext()) {
        reader.next();
      }
      if (!List.of(roots).contains(root.name)) {
        throw S3Error.badXml("the document must be a " + roots[0]);
      }
      return root;
    } catch (XMLStreamException | CharacterCodingException e) {
      throw S3Error.badXml("the body is not well-formed XML in UTF-8, or has a document type");
    }
  }

  /** Refuses any other child, and text beside children, so that nothing is ignored. */
  public XmlIn withOnly(String... known) {
    if (known.length > 0 && !text.isBlank()) {
      throw S3Error.badXml(name + " holds elements, and no text of its own");
    }
    for (XmlIn child : children) {
      if (!List.of(known).contains(child.name)) {
        throw S3Error.badXml(name + " cannot hold " + child.name);
      }
    }
    return this;
  }

  public List<XmlIn> all(String child) {
    return children.stream().filter(it -> it.name.equals(child)).toList();
  }

  public Optional<XmlIn> child(String child) {
    List<XmlIn> all = all(child);
    if (all.size() > 1) {
      throw S3Error.badXml(name + " has more than one " + child);
    }
    return all.stream().findFirst();
  }

  public XmlIn required(String child) {
    return child(child).orElseThrow(() -> S3Error.badXml(name + " needs " + child));
  }

  public Optional<String> textOf(String child) {
    return child(child).map(it -> it.withOnly().text());
  }

  public long number() {
    if (!text.strip().matches("-?\\d{1,18}")) {
      throw S3Error.badXml(name + " must be a whole number");
    }
    return Long.parseLong(text.strip());
  }

  /** Returns whether its text is the first of the two. */
  public boolean either(String yes, String no) {
    if (!text.strip().equals(yes) && !text.strip().equals(no)) {
      throw S3Error.badXml(name + " must be " + yes + " or " + no);
    }
    return text.strip().equals(yes);
  }

  private static XmlIn read(XMLStreamReader reader, int depth, AtomicInteger count)
      throws XMLStreamException {
    if (depth > MAX_DEPTH || count.incrementAndGet() > MAX_ELEMENTS) {
      throw S3Error.badXml("the document is too deep, or has too many elements");
    }
    String name = reader.getLocalName();
    var text = new StringBuilder();
    List<XmlIn> children = new ArrayList<>(0);
    for (int event = reader.next();
        event != XMLStreamConstants.END_ELEMENT;
        event = reader.next()) {
      switch (event) {
        case XMLStreamConstants.START_ELEMENT -> children.add(read(reader, depth + 1, count));
        case XMLStreamConstants.CHARACTERS, XMLStreamConstants.CDATA, XMLStreamConstants.SPACE ->
            text.append(reader.getText());
        case XMLStreamConstants.ENTITY_REFERENCE ->
            throw S3Error.badXml("the document has an entity");
        default -> {}
      }
    }
    return new XmlIn(name, text.toString(), children);
  }
}
