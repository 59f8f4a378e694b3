package dev.hapax.lab.workload;

import java.io.BufferedReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/** Reads fingerprint traces as fs-hasher's hf-stat prints them: hash, size, compression ratio. */
final class TraceReader {
  private static final int MIN_HASH_BYTES = 4;
  private static final int MAX_QUOTED = 40;
  private static final Pattern HASH = Pattern.compile("(?:\\p{XDigit}{2}:?){4,64}");
  private static final Pattern SIZE = Pattern.compile("0*[1-9]\\d{0,8}(\\.0)?");
  private static final Pattern RATIO = Pattern.compile("\\d+(\\.0)?");
  private static final Pattern COMMA = Pattern.compile(",");
  private static final Pattern SEMICOLON = Pattern.compile(";");
  private static final Pattern BLANKS = Pattern.compile("[ \t]+");
  private static final Pattern HEADER =
      Pattern.compile("(?i)\\W*(chunk.?)?(hash|fingerprint)\\W+(chunk.?)?size.*");

  /** This matches comments, a spreadsheet's hint, and what hf-stat adds for -f, -w and -t. */
  private static final Pattern REMARK =
      Pattern.compile(
          "(?is)\"?(#|sep=|\\*\\*\\* Totals|(File (path|size)|512B file system blocks allocated"
              + "|Chunks|UID|GID|Permission bits|(Access|Modification|Change) time|Hardlinks"
              + "|Device ID|Inode Num|Target Path|Whole File Hash|Total (files|bytes|chunks)):).*");

  private final Recorder recorder;

  /** The length of the first hash in any trace. Hashes of another length could never match it. */
  private int hashBytes;

  /** The column count of this trace's first chunk. A shorter line may have lost its size. */
  private int columns;

  private long lineNumber;

  TraceReader(Recorder recorder) {
    this.recorder = recorder;
  }

  static boolean resembles(Source source) throws IOException {
    List<String> lines =
        source.headText().lines().map(TraceReader::tidy).filter(it -> !it.isEmpty()).toList();
    long traced =
        lines.stream()
            .filter(line -> isChunk(fields(line)) || REMARK.matcher(line).matches())
            .count();
    return source.isText()
        && lines.stream().anyMatch(line -> isChunk(fields(line)))
        && 2 * traced >= lines.size();
  }

  void read(Source source) throws IOException {
    if (!source.isText()) {
      throw new IOException(
          "this is not text in UTF-8 or in UTF-16 with a byte order mark, so it is no trace;"
              + " for plain data, say --as data");
    }
    columns = 0;
    lineNumber = 0;
    BufferedReader text = source.text();
    for (String line = text.readLine(); line != null; line = text.readLine()) {
      lineNumber++;
      readLine(tidy(line));
    }
  }

  private void readLine(String line) throws IOException {
    List<String> fields = fields(line);
    if (fields.isEmpty()) {
      return;
    }
    if (HASH.matcher(fields.getFirst()).matches()) {
      readChunk(fields);
    } else if (!HEADER.matcher(line).matches() && !REMARK.matcher(line).matches()) {
      throw bad(
          quoted(line)
              + " starts with no chunk hash ("
              + MIN_HASH_BYTES
              + " to 64 bytes in hex), and is not the header Chunk Hash, Chunk Size"
              + (columns == 0 ? "; for plain data, say --as data" : ""));
    }
  }

  private void readChunk(List<String> fields) throws IOException {
    if (fields.size() < 2 || fields.size() > 3) {
      throw bad("expected a hash, a size and perhaps a ratio, but found " + count(fields.size()));
    }
    if (fields.get(1).isEmpty()) {
      throw bad("the size is missing");
    }
    if (columns != 0 && fields.size() != columns) {
      throw bad("found " + count(fields.size()) + ", but the lines before have " + columns);
    }
    if (!SIZE.matcher(fields.get(1)).matches()) {
      throw bad("the size " + quoted(fields.get(1)) + " is no whole number from 1 to 999999999");
    }
    if (fields.size() == 3 && !RATIO.matcher(fields.get(2)).matches()) {
      throw bad("the compression ratio " + quoted(fields.get(2)) + " is no whole number");
    }
    byte[] hash = HexFormat.of().parseHex(fields.getFirst().replace(":", ""));
    if (hashBytes != 0 && hash.length != hashBytes) {
      throw bad("the hash has " + hash.length + " bytes, but those before have " + hashBytes);
    }
    columns = fields.size();
    hashBytes = hash.length;
    recorder.addTraced(hash, Integer.parseInt(fields.get(1).replace(".0", "")));
  }

  private static boolean isChunk(List<String> fields) {
    return fields.size() >= 2
        && HASH.matcher(fields.get(0)).matches()
        && (fields.get(1).isEmpty() || SIZE.matcher(fields.get(1)).matches());
  }

  /** Traces joined with cat have a byte order mark in the middle. */
  private static String tidy(String line) {
    return line.replace("\ufeff", "").replace('\u00a0', ' ').strip();
  }

  /** Only the separator that follows the hash counts, or a size of 8,192 would be read as 8. */
  private static List<String> fields(String line) {
    String rest = line.substring(endOfHash(line)).stripLeading();
    Pattern separator = rest.startsWith(";") ? SEMICOLON : rest.startsWith(",") ? COMMA : BLANKS;
    List<String> fields = new ArrayList<>();
    boolean sizeIsEmpty = false;
    for (String cell : separator.split(line, -1)) {
      String field = cell.replace("\"", "").strip();
      if (!field.isEmpty()) {
        fields.add(field);
      } else if (fields.size() == 1) {
        sizeIsEmpty = true;
      }
    }
    // A spreadsheet turns hf-stat's runs of tabs into empty cells, but then both numbers follow.
    if (sizeIsEmpty && fields.size() < 3) {
      fields.add(1, "");
    }
    return fields;
  }

  private static int endOfHash(String line) {
    int end = 0;
    while (end < line.length() && " \t,;".indexOf(line.charAt(end)) < 0) {
      end++;
    }
    return end;
  }

  private static String count(int fields) {
    return fields + (fields == 1 ? " field" : " fields");
  }

  private static String quoted(String text) {
    return "'" + (text.length() > MAX_QUOTED ? text.substring(0, MAX_QUOTED) + "..." : text) + "'";
  }

  private IOException bad(String cause) {
    return new IOException("line " + lineNumber + ": " + cause);
  }
}
