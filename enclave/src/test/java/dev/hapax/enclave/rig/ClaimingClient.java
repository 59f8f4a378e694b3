package dev.hapax.enclave.rig;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Key;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.encrypted.Claim;
import dev.hapax.protocol.encrypted.ProverKey;
import dev.hapax.protocol.encrypted.ProverPass;
import dev.hapax.protocol.encrypted.ServedStrips;
import dev.hapax.protocol.encrypted.Supply;
import dev.hapax.protocol.encrypted.Vouch;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.keys.Role;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.sealed.ClientMessage;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;

/** A client of a client-encrypted bucket, with an honest host. Any bytes pass for ciphertexts. */
public final class ClaimingClient implements AutoCloseable {
  public final SealedClient session;
  public final ObjectName name;

  /** The places that the enclave asked for last. */
  public List<Integer> wanted = List.of();

  private final MemoryHost host;

  /** Of a new tenant. */
  public ClaimingClient(MemoryHost host, ByteString zoneId) {
    this(host, host.newName(zoneId).toBuilder().setMode(Mode.CLIENT_ENCRYPTED).build());
  }

  public ClaimingClient(MemoryHost host, ObjectName name) {
    this.host = host;
    this.name = name;
    session = new SealedClient(host, name.getTenantId());
    session.hello(Samples.randomBytes(0, Key.BYTES), ByteString.EMPTY, name.getMode());
  }

  /** Too many bytes for a small upload. */
  public static List<ByteString> chunks(int seed) {
    return IntStream.range(0, 10)
        .mapToObj(i -> Samples.randomBytes(100L * seed + i, 30_000))
        .toList();
  }

  /** With a strip for each chunk. */
  public static Claim.Builder claimOf(List<ByteString> chunks) {
    Claim.Builder claim =
        Claim.newBuilder()
            .setIds(Bytes.join(chunks.stream().map(Bytes::sha256).toList()))
            .setLast(true);
    for (ByteString chunk : chunks) {
      claim.addStripsBuilder().setLength(chunk.size()).addChunks(claim.getLengthsCount());
      claim.addLengths(chunk.size());
    }
    return claim;
  }

  public ProverPass enrol(ProverKey key) {
    return session
        .receive(
            Calls.ENROL_PROVER
                .invoke(
                    host.enclaves.ingest(), session.frame(ClientMessage.newBuilder().setEnrol(key)))
                .getBytes())
        .getPass();
  }

  /** A claim with the proof of a prover that has just enrolled. */
  public Claim.Builder provenClaimOf(List<ByteString> chunks) {
    Enclave prover = host.enclaves.start(Role.PROVER, KeyedEnclaves.newBuild());
    ProverKey key = Calls.MAKE_PROVER_KEY.invoke(prover, AttestationDocuments.getDefaultInstance());
    Vouch vouch =
        Vouch.newBuilder()
            .setSealedKey(key.getSealed())
            .setTranscript(session.channel.transcript())
            .addAllChunks(chunks)
            .build();
    return claimOf(chunks)
        .setPass(enrol(key))
        .setProof(Calls.VOUCH.invoke(prover, vouch).getProof());
  }

  public Window claim(HostUpload upload, Claim.Builder claim) {
    return upload
        .feed(session.frame(ClientMessage.newBuilder().setClaim(claim)).getBytes(), false, false)
        .getWindow();
  }

  public List<Integer> ask(HostUpload upload, Window window) {
    ByteString frame = upload.ask(window).getFrame();
    wanted =
        frame.isEmpty()
            ? List.of()
            : BitSet.valueOf(session.receive(frame).getWanted().getPlaces().toByteArray()).stream()
                .boxed()
                .toList();
    return wanted;
  }

  public void supply(HostUpload upload, Window window, ByteString chunk) {
    upload.feedOnly(
        session
            .frame(
                ClientMessage.newBuilder()
                    .setSupply(Supply.newBuilder().setWindow(window.getNumber()).addChunks(chunk)))
            .getBytes(),
        false,
        false);
  }

  /** From the offer to the window's page. */
  public void complete(HostUpload upload, Window window, List<ByteString> chunks) {
    ask(upload, window).forEach(place -> supply(upload, window, chunks.get(place)));
    upload.seal(window, upload.storeSupplied(window));
  }

  public Recipe put(List<ByteString> chunks) {
    return put(claimOf(chunks), chunks);
  }

  public Recipe put(Claim.Builder claim, List<ByteString> chunks) {
    try (HostUpload upload = session.begin(name)) {
      complete(upload, claim(upload, claim), chunks);
      return finish(upload);
    }
  }

  public Recipe finish(HostUpload upload) {
    Recipe recipe = upload.finish();
    assertThat(session.receive(upload.reply()).getVersion()).isEqualTo(recipe.getVersion());
    return recipe;
  }

  public List<ByteString> get(Recipe recipe) {
    try (HostRead read = host.open(name, recipe, session.getFrame(name))) {
      Aead aead = Key.of(session.receive(read.reply()).getReadKey()).aead();
      List<ByteString> chunks = new ArrayList<>();
      for (long at = 0; at < recipe.getSize(); ) {
        Plan.Step step = read.plan(at, Limits.MAX_STEP_BYTES);
        chunks.addAll(
            Format.SERVED_STRIPS
                .decode(
                    aead.decrypt(
                        Format.SEALED_DATA, read.assemble(step, read.bodies(step)), Bytes.of(at)),
                    ServedStrips.parser())
                .getChunksList());
        at += step.getLength();
      }
      return chunks;
    }
  }

  @Override
  public void close() {
    session.close();
  }
}
