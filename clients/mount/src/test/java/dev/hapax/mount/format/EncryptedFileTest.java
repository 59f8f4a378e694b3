package dev.hapax.mount.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EncryptedFileTest {
  private static final int BLOCK = Layout.BLOCK;
  private static final int MAX_SIZE = 300 * BLOCK;
  private static final int SEGMENT = 63 * BLOCK;

  private final Key inner = Key.random();
  private final FileKeys keys = keys(inner, Layout.MAX_RESERVED_SLOTS);

  private PowerCutBacking backing = new PowerCutBacking();
  private byte[] model = new byte[0];

  /** Every state of the file since its last sync. */
  private final List<byte[]> states = new ArrayList<>(List.of(model));

  @ParameterizedTest
  @CsvSource({"1, 62", "2, 62", "3, 8", "4, 1"})
  void aPowerCutAtEveryWriteLeavesEachBlockOldOrNew(int seed, int reservedSlots)
      throws IOException {
    FileKeys own = keys(inner, reservedSlots);
    var random = new Random(seed);
    var cuts = new AtomicInteger();
    Runnable cutAndCheck =
        () -> {
          requireOldOrNew(contentOf(backing.afterPowerCut(random), own));
          cuts.incrementAndGet();
        };
    var file = new EncryptedFile(backing, own);
    while (cuts.get() < 400) {
      backing.watcher = cutAndCheck;
      backing.isFull = () -> random.nextInt(40) == 0;
      boolean crashes = random.nextInt(15) == 0;
      try {
        act(file, random, reservedSlots == 1 ? 14 : 19);
        assertThat(Arrays.mismatch(contentOf(file), model)).isEqualTo(-1);
      } catch (IOException full) {
        assertThat(full).hasMessageContaining("No space");
        crashes = crashes || random.nextBoolean() || file.size() != model.length;
      }
      if (crashes) {
        // The power goes, or only the process: then what it wrote is still not durable.
        backing = random.nextBoolean() ? backing.afterPowerCut(random) : backing;
        file = new EncryptedFile(backing, own);
        model = contentOf(file);
        requireOldOrNew(model);
        states.add(model);
      }
    }
  }

  @Test
  void aNewFileThatStartsWithZerosIsEmptyAfterACrash() throws IOException {
    var file = new EncryptedFile(backing, keys);
    file.write(0, ByteBuffer.allocate(BLOCK));
    file.write(1 << 20, ByteBuffer.wrap(random(1, BLOCK)));
    file.spill();
    assertThat(contentOf(backing, keys)).isEmpty();
  }

  @Test
  void anyFlippedByteIsNoticed() throws IOException {
    byte[] content = random(1, 70 * BLOCK + 5);
    store(backing, keys, content);
    var random = new Random(1);
    for (long block : List.copyOf(backing.blocks().keySet())) {
      for (int at : List.of(0, 1, 2, random.nextInt(BLOCK), BLOCK - 1)) {
        byte[] bytes = backing.blocks().get(block).toByteArray();
        bytes[at] ^= 1;
        assertUnreadableWith(block, Bytes.wrap(bytes));
      }
    }
    assertThat(contentOf(backing, keys)).isEqualTo(content);
  }

  @Test
  void aBlockThatIsMovedZeroedOrCutOffIsNoticed() throws IOException {
    byte[] content = random(1, 200 * BLOCK);
    store(backing, keys, content);
    var twin = new PowerCutBacking();
    store(twin, keys, content);
    assertUnreadableWith(1, backing.blocks().get(2L));
    assertUnreadableWith(63, backing.blocks().get(126L));
    assertUnreadableWith(63, twin.blocks().get(63L));
    for (long block : List.of(0L, 5L, 63L, 189L)) {
      assertUnreadableWith(block, Bytes.wrap(new byte[BLOCK]));
    }
    for (long length : List.of(3L * SEGMENT + 2 * BLOCK, 3L * SEGMENT, (long) SEGMENT)) {
      backing.truncate(length);
      assertThatThrownBy(() -> contentOf(backing, keys))
          .hasCauseInstanceOf(UnreadableException.class);
    }
  }

  @Test
  void checkingMetadataOnlyPassesAChangedBlock() throws IOException {
    store(backing, keys, random(1, 2 * BLOCK));
    backing.blocks().put(1L, backing.blocks().get(2L));
    assertThat(contentOf(backing, new FileKeys(keys.outer(), keys.inner(), keys.layout(), false)))
        .endsWith(Arrays.copyOfRange(random(1, 2 * BLOCK), BLOCK, 2 * BLOCK));
    assertThat(new EncryptedFile(backing, keys).check(false))
        .singleElement()
        .asString()
        .contains("byte 0");
  }

  @Test
  void aWrongKeyAndAForeignFileAreNamed() throws IOException {
    store(backing, keys, random(1, 100));
    assertThatThrownBy(() -> new EncryptedFile(backing, keys(inner, 8)))
        .hasMessageContaining("another outer key");
    backing.blocks().put(0L, Bytes.wrap(random(2, BLOCK)));
    assertThatThrownBy(() -> new EncryptedFile(backing, keys))
        .hasMessageContaining("not a file of this format");
  }

  @Test
  void onlyTheSameInnerKeyGivesTheSameBlocks() throws IOException {
    byte[] content = random(1, 100 * BLOCK);
    var neighbour = new PowerCutBacking();
    var stranger = new PowerCutBacking();
    store(backing, keys, content);
    store(neighbour, keys(inner, 8), content);
    store(stranger, keys(Key.random(), 62), content);
    assertThat(neighbour.blocks().values().stream().filter(backing.blocks()::containsValue))
        .hasSize(100);
    assertThat(stranger.blocks().values()).doesNotContainAnyElementsOf(backing.blocks().values());
  }

  @Test
  void holesTakeNoSpaceAndAppendingSyncsOnlyAtItsEnds() throws IOException {
    var file = new EncryptedFile(backing, keys);
    file.truncate(1L << 40);
    assertThat(backing.blocks()).hasSize(2);
    int syncs = backing.syncs;
    for (int i = 1; i <= 20; i++) {
      file.write((1L << 40) + (long) i * SEGMENT, ByteBuffer.wrap(random(i, SEGMENT)));
      file.spill();
    }
    file.commit();
    assertThat(backing.syncs - syncs).isOne();
  }

  @Test
  void aRekeyWritesOnlyMetadataAndResumesAfterAPowerCutAtAnyWrite() throws IOException {
    byte[] content = random(1, MAX_SIZE);
    store(backing, keys, content);
    FileKeys next = keys(inner, 62);
    var random = new Random(1);
    backing.watcher =
        () ->
            assertThatCode(
                    () -> {
                      PowerCutBacking survivor = backing.afterPowerCut(random);
                      assertThat(MetadataRekey.run(survivor, keys, next.outer())).isEmpty();
                      assertThat(contentOf(survivor, next)).isEqualTo(content);
                    })
                .doesNotThrowAnyException();
    backing.writtenBytes = 0;
    MetadataRekey.run(backing, keys, next.outer());
    assertThat(backing.writtenBytes).isEqualTo(5 * BLOCK);
  }

  @Test
  void aReencryptionLeavesNoOldBlockAndSurvivesAPowerCutAtAnyWrite() throws IOException {
    byte[] content = random(1, MAX_SIZE);
    store(backing, keys, content);
    List<ByteString> old = List.copyOf(backing.blocks().values());
    Key next = Key.random();
    var both = new FileKeys(keys.outer(), List.of(next, inner), keys.layout(), true);
    var random = new Random(1);
    backing.watcher =
        () -> assertThat(contentOf(backing.afterPowerCut(random), both)).isEqualTo(content);
    assertThat(new EncryptedFile(backing, both).check(true)).isEmpty();
    assertThat(backing.blocks().values()).doesNotContainAnyElementsOf(old);
    assertThat(contentOf(backing, new FileKeys(keys.outer(), List.of(next), keys.layout(), true)))
        .isEqualTo(content);
  }

  private void act(EncryptedFile file, Random random, int lengthBits) throws IOException {
    int length = 1 + random.nextInt(1 << random.nextInt(lengthBits));
    int at =
        random.nextInt(
            random.nextBoolean()
                ? Math.min(model.length, MAX_SIZE - length) + 1
                : MAX_SIZE - length);
    switch (random.nextInt(10)) {
      case 0 -> {
        int size = random.nextInt(4) == 0 ? 0 : at;
        become(Arrays.copyOf(model, size));
        file.truncate(size);
      }
      case 1 -> file.spill();
      case 2, 3 -> file.commit();
      case 4 -> {
        file.commit();
        backing.sync();
        states.retainAll(List.of(model));
      }
      default -> {
        byte[] bytes = random.nextInt(5) == 0 ? new byte[length] : random(random.nextInt(), length);
        byte[] next = Arrays.copyOf(model, Math.max(model.length, at + length));
        System.arraycopy(bytes, 0, next, at, length);
        byte[] before = model;
        become(next);
        try {
          file.write(at, ByteBuffer.wrap(bytes));
        } catch (IOException e) {
          model = before;
          throw e;
        }
      }
    }
  }

  private void become(byte[] next) {
    model = next;
    states.add(next);
  }

  private void requireOldOrNew(byte[] found) {
    assertThat(states.stream().anyMatch(it -> it.length == found.length))
        .as("the size %d", found.length)
        .isTrue();
    for (int at = 0; at < found.length; at += BLOCK) {
      int from = at;
      int to = Math.min(found.length, at + BLOCK);
      byte[] block = Arrays.copyOfRange(found, from, to);
      assertThat(
              states.stream()
                  .anyMatch(it ->
                      Arrays.equals(
                          block,
                          from < it.length
                              ? Arrays.copyOfRange(it, from, to)
                              : new byte[to - from])))
          .as("the block at %d", at)
          .isTrue();
    }
  }

  private void assertUnreadableWith(long block, ByteString other) {
    ByteString original = backing.blocks().put(block, other);
    assertThatThrownBy(() -> contentOf(backing, keys), "block %d", block)
        .hasCauseInstanceOf(UnreadableException.class);
    backing.blocks().put(block, original);
  }

  private static FileKeys keys(Key inner, int reservedSlots) {
    return new FileKeys(OuterKey.of(Key.random()), List.of(inner), new Layout(reservedSlots), true);
  }

  private static void store(PowerCutBacking backing, FileKeys keys, byte[] content)
      throws IOException {
    var file = new EncryptedFile(backing, keys);
    file.write(0, ByteBuffer.wrap(content));
    file.commit();
    backing.sync();
  }

  private static byte[] contentOf(Backing backing, FileKeys keys) {
    try {
      return contentOf(new EncryptedFile(backing, keys));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static byte[] contentOf(EncryptedFile file) throws IOException {
    ByteBuffer bytes = ByteBuffer.allocate((int) file.size());
    file.read(0, bytes);
    return bytes.array();
  }

  private static byte[] random(long seed, int length) {
    byte[] bytes = new byte[length];
    new Random(seed).nextBytes(bytes);
    return bytes;
  }
}
