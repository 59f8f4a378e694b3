package dev.hapax.dedup.container;

import static org.assertj.core.api.Assertions.assertThat;

import com.github.luben.zstd.Zstd;
import com.google.protobuf.ByteString;
import dev.hapax.protocol.keys.TenantSecret;
import dev.hapax.protocol.keys.WrappedKey;
import dev.hapax.protocol.keys.ZoneSecret;
import dev.hapax.protocol.recipe.Child;
import dev.hapax.protocol.recipe.Deltas;
import dev.hapax.protocol.recipe.Extents;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.Manifest;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.shard.Directory;
import dev.hapax.protocol.shard.DirectoryEntry;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.CRC32C;

/**
 * Reads objects as docs/design/formats.md says, with only the JDK, zstd and the protobuf classes.
 */
final class DocumentedReader {
  private final Map<ByteString, Segment> segments = new HashMap<>();
  private final ZoneSecret zone;
  private final ByteString pageKey;
  private final List<ByteString> fingerprints = new ArrayList<>();

  DocumentedReader(Path blobs, ByteString rootKey, ByteString tenantId)
      throws IOException, GeneralSecurityException {
    TenantSecret tenant =
        TenantSecret.parseFrom(unwrap(blobs.resolve("keys/tenants"), rootKey, 0x14, tenantId));
    zone =
        ZoneSecret.parseFrom(
            unwrap(blobs.resolve("keys/zones"), rootKey, 0x13, tenant.getZoneId()));
    pageKey =
        DocumentedCrypto.expand(
            tenant.getPageSecrets(0), 32, "hapax page", ByteString.fromHex("0000000000000001"));
    try (Stream<Path> files = Files.walk(blobs.resolve("containers"))) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        scan(ByteString.copyFrom(Files.readAllBytes(file)));
      }
    }
  }

  ByteString read(ByteString catalogValue) throws IOException, GeneralSecurityException {
    Recipe recipe = Recipe.parseFrom(DocumentedCrypto.body(0x64, catalogValue));
    Header header =
        Header.parseFrom(unpack(DocumentedCrypto.open(pageKey, 0x24, recipe.getHeader())));
    return readPage(recipe.getRoot(), header.getRootHash());
  }

  /** Of the chunks read so far, as their segments' manifests have them. */
  List<ByteString> storedFingerprints() {
    return fingerprints;
  }

  /** Cuts and fingerprints the data as a writer would. */
  List<ByteString> fingerprintsOf(ByteString data) throws GeneralSecurityException {
    ByteBuffer gear =
        ByteBuffer.wrap(
            DocumentedCrypto.expand(zone.getFingerprintKey(), 2048, "hapax gear").toByteArray());
    ByteString key = DocumentedCrypto.expand(zone.getFingerprintKey(), 32, "hapax fingerprint");
    List<ByteString> found = new ArrayList<>();
    byte[] bytes = data.toByteArray();
    long hash = 0;
    int start = 0;
    for (int end = 1; end <= bytes.length; end++) {
      int length = end - start;
      hash = length <= 16_384 ? 0 : (hash << 1) + gear.getLong(8 * (bytes[end - 1] & 0xff));
      boolean cut = length > 16_384 && Long.numberOfLeadingZeros(hash) >= 13;
      if (cut || length == 65_536 || end == bytes.length) {
        found.add(DocumentedCrypto.hmac(key, data.substring(start, end)));
        start = end;
      }
    }
    return found;
  }

  private ByteString readPage(Segment stored, ByteString hash)
      throws IOException, GeneralSecurityException {
    assertThat(MessageDigest.getInstance("SHA-256").digest(stored.getBody().toByteArray()))
        .isEqualTo(hash.toByteArray());
    int kind = stored.getBody().byteAt(0) == 0x2e ? 0x2e : 0x22;
    Page page =
        Page.parseFrom(
            unpack(DocumentedCrypto.open(pageKey, kind, stored.getBody(), stored.getId())));
    assertThat(page.hasDeltas()).isEqualTo(kind == 0x2e);
    ByteString data = page.getLiteral();
    for (Child child : page.getChildren().getPagesList()) {
      data = data.concat(readPage(segments.get(child.getPage().getId()), child.getHash()));
    }
    Extents extents = page.getExtents();
    Map<Integer, ByteString> deltas = readDeltas(page.getDeltas());
    for (int i = 0; i < extents.getLengthsCount(); i++) {
      if (!deltas.containsKey(i) && idOf(extents, i).equals(ByteString.copyFrom(new byte[16]))) {
        data = data.concat(ByteString.copyFrom(new byte[extents.getLengths(i)]));
        continue;
      }
      ByteString bytes =
          deltas.containsKey(i)
              ? deltas.get(i)
              : bytesOf(extents, i, extents.getOffsets(i), extents.getLengths(i));
      assertThat(crc(bytes)).isEqualTo(extents.getChecksums(i));
      data = data.concat(bytes);
    }
    return data;
  }

  /** Returns the bytes of the rows that are deltas, by row. */
  private Map<Integer, ByteString> readDeltas(Deltas deltas)
      throws IOException, GeneralSecurityException {
    Map<Integer, ByteString> rows = new HashMap<>();
    Map<Integer, Integer> ends = new HashMap<>();
    List<Integer> used = new ArrayList<>();
    for (int row = 0; row < deltas.getCountsCount(); row++) {
      for (int left = deltas.getCounts(row); left > 0; left--) {
        int next = used.size();
        int source = deltas.getSources(next);
        int chunk =
            source == 0 ? ends.size() : source == 1 ? used.get(Math.max(0, next - 2)) : source - 2;
        int offset = ends.getOrDefault(chunk, 0) + deltas.getGaps(next);
        int length = deltas.getLengths(next);
        rows.merge(row, bytesOf(deltas.getChunks(), chunk, offset, length), ByteString::concat);
        ends.put(chunk, offset + length);
        used.add(chunk);
      }
    }
    return rows;
  }

  private ByteString bytesOf(Extents extents, int row, int offset, int length)
      throws IOException, GeneralSecurityException {
    return chunk(segments.get(idOf(extents, row)), extents.getOrdinals(row))
        .substring(offset, offset + length);
  }

  private static ByteString idOf(Extents extents, int row) {
    return extents.getSegmentIds().substring(16 * extents.getSegments(row)).substring(0, 16);
  }

  private ByteString chunk(Segment segment, int ordinal)
      throws IOException, GeneralSecurityException {
    Manifest manifest =
        Manifest.parseFrom(
            DocumentedCrypto.open(
                zone.getExchangeKey(), 0x21, segment.getManifest(), segment.getId()));
    fingerprints.add(manifest.getFingerprints().substring(32 * ordinal, 32 * ordinal + 32));
    ByteString key = zone.getDataKeys(number(segment.getBody(), 2, 2));
    ByteString plain = unpack(DocumentedCrypto.open(key, 0x20, segment.getBody(), segment.getId()));
    int start = 2 + 4 * number(plain, 0, 2);
    for (int i = 0; i < ordinal; i++) {
      start += number(plain, 2 + 4 * i, 4);
    }
    return plain.substring(start, start + number(plain, 2 + 4 * ordinal, 4));
  }

  private void scan(ByteString container) throws IOException {
    int end = container.size() - 8;
    ByteString encoded = container.substring(end - number(container, end, 4), end);
    assertThat(crc(encoded)).isEqualTo(number(container, end + 4, 4));
    for (Directory.Batch batch :
        Directory.parseFrom(DocumentedCrypto.body(0x26, encoded)).getBatchesList()) {
      for (DirectoryEntry entry : batch.getEntriesList()) {
        ByteString body =
            container.substring(entry.getOffset(), entry.getOffset() + entry.getLength());
        segments.put(
            entry.getSegmentId(),
            Segment.newBuilder()
                .setId(entry.getSegmentId())
                .setBody(body)
                .setManifest(entry.getManifest())
                .build());
      }
    }
  }

  private static ByteString unwrap(Path folder, ByteString rootKey, int kind, ByteString id)
      throws IOException, GeneralSecurityException {
    byte[] blob = Files.readAllBytes(folder.resolve(HexFormat.of().formatHex(id.toByteArray())));
    WrappedKey wrapped =
        WrappedKey.parseFrom(DocumentedCrypto.body(0x15, ByteString.copyFrom(blob)));
    return DocumentedCrypto.open(rootKey, kind, wrapped.getBox(), id);
  }

  private static ByteString unpack(ByteString packed) {
    ByteString payload = packed.substring(9, 9 + number(packed, 5, 4));
    return packed.byteAt(0) == 0
        ? payload
        : ByteString.copyFrom(Zstd.decompress(payload.toByteArray(), number(packed, 1, 4)));
  }

  private static int number(ByteString bytes, int at, int length) {
    return new BigInteger(1, bytes.substring(at, at + length).toByteArray()).intValue();
  }

  private static int crc(ByteString bytes) {
    var crc = new CRC32C();
    crc.update(bytes.toByteArray());
    return (int) crc.getValue();
  }
}
