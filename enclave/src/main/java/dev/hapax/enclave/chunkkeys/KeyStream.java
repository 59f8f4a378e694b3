package dev.hapax.enclave.chunkkeys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.KeyRegression;
import dev.hapax.crypto.MaskStream;
import dev.hapax.enclave.keymgr.ChunkSecret;
import dev.hapax.enclave.keys.ZoneKeys;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.chunkkeys.KeyAnswer;
import dev.hapax.protocol.chunkkeys.KeyQuery;
import dev.hapax.protocol.chunkkeys.KeyRequest;
import dev.hapax.protocol.chunkkeys.Masked;
import dev.hapax.protocol.chunkkeys.Ticket;
import java.util.function.Function;

/** The batches that a client sends under one nonce, and the answers to them. */
final class KeyStream {
  private final Requester requester;
  private final ZoneKeys zone;
  private final SeedMaker seeds;
  private final MaskStream queries;
  private final MaskStream answers;
  private int lastQueryBytes;
  private int lastAnswerBytes;

  KeyStream(ChunkSecret secret, Requester requester, KeyRequest first) {
    this.requester = requester;
    zone = secret.zone();
    Ticket ticket = requester.decrypt(secret, Format.BATCH_TICKET, first.getTicket());
    seeds = new SeedMaker(ticket);
    KeyRegression access = requester.accessAt(secret, first.getBatch().getVersion());
    queries = MaskStream.ofQueries(ticket.getSecret(), access, first.getBatch().getNonce());
    // The nonce is drawn here, or a host could replay a batch to two enclaves to reuse a mask.
    answers =
        MaskStream.ofAnswers(ticket.getSecret(), access, Bytes.random(MaskStream.NONCE_BYTES));
  }

  ByteString nonce() {
    return queries.nonce();
  }

  boolean isOf(Requester other, int version) {
    return requester.equals(other) && queries.version() == version;
  }

  ZoneKeys zone() {
    return zone;
  }

  /** Only the answerer of {@link #exchange} may use the result, under this stream's lock. */
  SeedMaker seeds() {
    return seeds;
  }

  synchronized Masked exchange(Masked batch, Function<KeyQuery, KeyAnswer> answerer) {
    KeyQuery query =
        Format.KEY_QUERY.decode(queries.decrypt(batch, ByteString.EMPTY), KeyQuery.parser());
    byte[] answer = Format.KEY_ANSWER.encode(answerer.apply(query));
    lastQueryBytes = Math.min(batch.getCiphertext().size(), answer.length);
    lastAnswerBytes = answer.length;
    return answers.encrypt(answer, batch.getTag());
  }

  /** Computes the masks for a next batch that is as long as the last. */
  synchronized void prepare() {
    queries.prepare(lastQueryBytes);
    answers.prepare(lastAnswerBytes);
  }

  synchronized void dropMasks() {
    queries.prepare(0);
    answers.prepare(0);
  }
}
