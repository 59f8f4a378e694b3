package dev.hapax.sdk.resume;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.api.json.Json;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.sdk.StoredPart;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * What the server has confirmed of one upload: a line of JSON for the upload, and one for each
 * part. A line that a crash has torn is dropped, and its part is sent again.
 */
public final class Journal implements AutoCloseable {
  private static final long VERSION = 1;

  /** The terms are a digest of all that must be unchanged for the upload to be resumed. */
  public record Upload(String bucket, String id, String terms) {}

  /** The digest is a hash of plaintext, so it must never leave this machine. */
  public record Entry(StoredPart part, String digest) {}

  private record HeaderLine(long version, String bucket, String upload, String terms) {}

  private record PartLine(int part, long size, String etag, String sha256) {}

  /** Every version of the header has this field, whatever else changes. */
  private record Versioned(long version) {}

  private final LockedFile file;
  private final FileChannel channel;
  private final SortedMap<Integer, Entry> entries = new TreeMap<>();
  private Optional<Upload> upload = Optional.empty();

  public Journal(LockedFile file) throws IOException {
    this.file = file;
    channel = file.channel();
    try {
      load();
    } catch (IOException | RuntimeException e) {
      file.close();
      throw e;
    }
  }

  public Optional<Upload> upload() {
    return upload;
  }

  public Optional<Entry> entry(int number) {
    return Optional.ofNullable(entries.get(number));
  }

  public List<StoredPart> parts() {
    return entries.values().stream().map(Entry::part).toList();
  }

  public void begin(Upload begun) throws IOException {
    clear();
    append(new HeaderLine(VERSION, begun.bucket(), begun.id(), begun.terms()));
    upload = Optional.of(begun);
  }

  public void add(StoredPart part, String digest) throws IOException {
    append(new PartLine(part.number(), part.size(), part.etag(), digest));
    entries.put(part.number(), new Entry(part, digest));
  }

  public void clear() throws IOException {
    channel.truncate(0);
    entries.clear();
    upload = Optional.empty();
  }

  /** Removes the file, unless there is an upload to resume. */
  @Override
  public void close() throws IOException {
    try (file) {
      if (upload.isEmpty()) {
        file.delete();
      }
    }
  }

  private void append(Record fields) throws IOException {
    ByteBuffer line = ByteBuffer.wrap((Json.write(fields) + "\n").getBytes(UTF_8));
    while (line.hasRemaining()) {
      channel.write(line);
    }
    channel.force(false);
  }

  private void load() throws IOException {
    byte[] bytes = Channels.newInputStream(channel).readAllBytes();
    int whole = 0;
    for (int at = 0; at < bytes.length; at++) {
      if (bytes[at] == '\n') {
        if (!accept(Arrays.copyOfRange(bytes, whole, at))) {
          break;
        }
        whole = at + 1;
      }
    }
    if (whole < bytes.length) {
      channel.truncate(whole);
    }
  }

  private boolean accept(byte[] line) {
    try {
      if (upload.isEmpty()) {
        requireKnown(Json.read(line, Versioned.class).version());
        HeaderLine header = Json.read(line, HeaderLine.class);
        upload = Optional.of(new Upload(header.bucket(), header.upload(), header.terms()));
      } else {
        PartLine it = Json.read(line, PartLine.class);
        entries.put(
            it.part(), new Entry(new StoredPart(it.part(), it.size(), it.etag()), it.sha256()));
      }
      return true;
    } catch (Refusal refusal) {
      if (refusal.reason() == Reason.UNKNOWN_VERSION) {
        throw refusal;
      }
      return false;
    }
  }

  private void requireKnown(long version) {
    if (version != VERSION) {
      throw new Refusal(
          Reason.UNKNOWN_VERSION,
          "the upload journal %s has version %d; use a newer client, or delete it"
              .formatted(file.path(), version));
    }
  }
}
