package dev.hapax.sdk.chunkkeys;

import com.google.protobuf.ByteString;
import dev.hapax.chunking.FastCdc;
import dev.hapax.crypto.ChunkCipher;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Prf;
import dev.hapax.crypto.Quorum;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.ClientEncryptionLimits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.chunkkeys.KeyAnswer;
import dev.hapax.protocol.chunkkeys.KeyQuery;
import dev.hapax.protocol.chunkkeys.Roster;
import dev.hapax.sdk.transport.Retries;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Gets chunk keys from one key manager, or from a quorum of a group. It is thread-safe. */
public final class KeyManagers implements AutoCloseable {
  private final List<KeyManagerLink> links;

  private final KeyManagerSelector selector;
  private final Retries retries;

  /** A secret that only the clients of these key managers share. It is the seed of a zero hash. */
  private volatile @Nullable Key commonSecret;

  public KeyManagers(List<KeyManagerLink> links, Optional<Roster> roster, Retries retries) {
    this.links = links;
    this.retries = retries;

    selector = new KeyManagerSelector(links, roster, retries.notices());
  }

  /** Returns a chunker that cuts where every other client of these key managers does. */
  public FastCdc chunker() {
    return new FastCdc(commonSecret().expand(FastCdc.SECRET_BYTES, "gear"));
  }

  /**
   * Returns a key for each of 1 to 2,048 fingerprints. Key managers see only short keyed hashes.
   *
   * @param tuned whether frequent chunks are to get several keys
   */
  public List<ByteString> keysFor(List<ByteString> fingerprints, boolean tuned) {

    Prf blinder = commonSecret().derive("short hashes").prf();
    List<ByteString> hashes =
        fingerprints.stream()
            .map(it -> blinder.of(it).substring(0, ClientEncryptionLimits.HASH_BYTES))
            .toList();
    List<ByteString> seeds =
        retries.get(() -> tuned ? countedSeeds(hashes) : seeds(hashes, List.of()));
    return IntStream.range(0, seeds.size())
        .mapToObj(i -> ChunkCipher.keyFor(seeds.get(i), fingerprints.get(i)))
        .toList();
  }

  private Key commonSecret() {
    Key known = commonSecret;
    if (known == null) {
      known =
          Key.of(
              retries
                  .get(() ->
                      seeds(
                          List.of(Bytes.wrap(new byte[ClientEncryptionLimits.HASH_BYTES])),
                          List.of()))
                  .getFirst());
      commonSecret = known;
    }
    return known;
  }

  private List<ByteString> seeds(List<ByteString> hashes, List<Integer> copies) {
    return sum(
        selector.ask(
            KeyQuery.newBuilder().setHashes(Bytes.join(hashes)).addAllCopies(copies), false),
        hashes.size());
  }

  /**
   * Has all available managers count the chunks. Given the same θ, they pick the same copy where
   * their counts agree. Elsewhere the client names the copy, among as many as a quorum allows. So a
   * manager that has missed or invented writes decides nothing.
   */
  private List<ByteString> countedSeeds(List<ByteString> hashes) {
    List<Integer> thetas =
        Bytes.split(Bytes.random(hashes.size() * Integer.BYTES), Integer.BYTES).stream()
            .map(it -> it.asReadOnlyByteBuffer().getInt())
            .toList();
    List<KeyAnswer> answers =
        selector.ask(
            KeyQuery.newBuilder().setHashes(Bytes.join(hashes)).addAllThetas(thetas), true);
    List<ByteString> seeds = new ArrayList<>(sum(answers, hashes.size()));
    List<Integer> disputed = new ArrayList<>();
    List<Integer> copies = new ArrayList<>();
    for (int i = 0; i < hashes.size(); i++) {
      int chunk = i;
      int[] newest = answers.stream().mapToInt(it -> it.getNewest(chunk)).sorted().toArray();
      int copy = Quorum.copyFor(thetas.get(i), newest[newest.length - selector.needed()]);
      if (IntStream.of(newest).anyMatch(it -> Quorum.copyFor(thetas.get(chunk), it) != copy)) {
        disputed.add(i);
        copies.add(copy);
      }
    }
    if (!disputed.isEmpty()) {
      Iterator<ByteString> named =
          seeds(disputed.stream().map(hashes::get).toList(), copies).iterator();
      disputed.forEach(i -> seeds.set(i, named.next()));
    }
    return seeds;
  }

  private static List<ByteString> sum(List<KeyAnswer> answers, int chunks) {
    byte[] seeds = new byte[chunks * Key.BYTES];
    for (KeyAnswer answer : answers) {
      if (answer.getShares().size() != seeds.length) {
        throw Refusal.damaged("a key manager has answered for other chunks");
      }
      Bytes.xorInto(seeds, answer.getShares().toByteArray());
    }
    return Bytes.split(Bytes.wrap(seeds), Key.BYTES);
  }

  @Override
  public void close() {
    links.forEach(KeyManagerLink::close);
  }
}
