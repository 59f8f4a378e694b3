package dev.hapax.protocol;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import com.google.protobuf.UnsafeByteOperations;
import dev.hapax.protocol.failure.Failure;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Locale;

/** Every stored or sent structure. Each starts with two bytes: its kind and its version. */
public enum Format {
  FAILURE(0x01),
  ENCLAVE_CALL(0x02),
  ENCLAVE_RESULT(0x03),
  HELLO(0x04),
  PARTITION_QUERY(0x05),
  LAUNCH(0x06),
  OWNER_MARKER(0x07),
  REPLY_POLL(0x08),
  EARLY_REPLIES(0x09),

  CHARTER(0x10),
  SEALED_ROOT(0x11),
  ZONE_DESCRIPTOR(0x12),
  ZONE_SECRET(0x13),
  TENANT_SECRET(0x14),
  WRAPPED_KEY(0x15),
  HANDSHAKE(0x16),
  PROOF(0x17),
  RECOVERY_SHARE(0x18),
  KEY_RELEASE(0x19),
  KEYMGR_REQUEST(0x1a),
  KEYMGR_REPLY(0x1b),
  RECOVERY(0x1c),
  RECOVERABLE_ROOT(0x1d),
  ENVELOPE(0x1e),
  APPROVAL(0x1f),

  SEGMENT(0x20),
  MANIFEST(0x21),
  PAGE(0x22),
  REFERENCES(0x23),
  HEADER(0x24),
  CONTAINER(0x25),
  DIRECTORY(0x26),
  CHECKPOINT_FILE(0x27),
  CHECKPOINT_BOX(0x28),
  CHECKPOINT(0x29),
  CHECKPOINT_PART(0x2a),
  NOTE(0x2b),
  STAGING_TICKET(0x2c),
  ROOT_WITH_BLOCKS(0x2d),
  LEAF_WITH_DELTAS(0x2e),
  DIFFERENTIAL_CHECKPOINT(0x2f),

  OFFER(0x30, 2),
  ANSWER(0x31, 2),
  RECEIPT(0x32),
  SEGMENT_BATCH(0x33),
  SHARD_COMMAND(0x34),
  SHARD_REPLY(0x35),
  SHARD_QUERY(0x36),
  SHARD_RESULT(0x37),
  MARKS(0x38),
  SHARD_TASK(0x39),
  SHARD_TASK_RESULT(0x3a),

  POSITION(0x40),
  INDEX_VALUE(0x41),
  EPOCH_SECRET(0x42),
  SEGMENT_RECORD(0x43),
  CONTAINER_RECORD(0x44),
  ZONE_RECORD(0x45),
  SHARD_STATS(0x46),
  GENERATIONS(0x47),
  FLAG(0x48),
  COUNTER_RECORD(0x49),
  SLOT_ASSIGNMENT(0x4a),

  CATALOG_COMMAND(0x50),
  CATALOG_REPLY(0x51),
  CATALOG_QUERY(0x52),
  CATALOG_RESULT(0x53),
  STAGING_QUEUE(0x54),
  STAGED_VERSION(0x55),

  SIZE_SAMPLE(0x5e),
  METER(0x5f),
  ZONE(0x60),
  TENANT(0x61),
  CREDENTIAL(0x62),
  BUCKET(0x63),
  RECIPE(0x64),
  USAGE(0x65),
  MULTIPART(0x66),
  HOLD(0x67),
  PARTITION(0x68),
  SHADOW(0x69),
  PURGE(0x6a),
  CLUSTER_STATE(0x6b),
  JOB(0x6c),
  DAMAGED_OBJECT(0x6d),
  BUCKET_SETTINGS(0x6e),
  VERSION_ID(0x6f),

  SESSION_MESSAGE(0x70),
  CLIENT_MESSAGE(0x71),
  ENCLAVE_MESSAGE(0x72),
  SEALED_DATA(0x73),
  OWNER_REQUEST(0x74),
  OWNER_REPLY(0x75),
  KEY_REQUEST(0x76),
  KEY_REPLY(0x77),
  WELCOME(0x78),
  KEY_ENTRY(0x79),
  KEY_ACCESS(0x7a),
  ENTRY_TICKET(0x7b),
  BATCH_TICKET(0x7c),
  KEY_QUERY(0x7d),
  KEY_ANSWER(0x7e),
  SERVED_STRIPS(0x7f),

  OWNER_KEY(0x80),
  SHARE_KEY(0x81),
  CLIENT_KEY(0x82),
  MEMBERSHIP(0x83),
  CLUSTER_PIN(0x84),
  BUCKET_PIN(0x85),
  KEY_EXPORT(0x86),
  KEY_GROUP(0x87),
  PROVER_KEY(0x88),
  SAVED_PROVER(0x89),
  CLIENT_CHUNK(0x8a),
  KEY_RECIPE(0x8b),
  LABEL(0x8c),
  MOUNT_KEY(0x8d),
  MOUNT_FOLDER(0x8e),
  MOUNT_SETTINGS(0x8f),
  MOUNT_METADATA(0x90),
  TENANT_PIN(0x91),
  SHARED_KEY(0x92),
  PROTECTED_KEY(0x93),
  PROTECTED_BOX(0x94),
  TERMS(0x95),

  BACKUP_RECORD(0xa0),
  BACKUP_SNAPSHOT(0xa1),
  BACKUP_NODE(0xa2),
  PACK_MAP(0xa3),
  BACKUP_PIN(0xa4),
  BACKUP_JOURNAL(0xa5);

  public static final int HEADER_BYTES = 2;

  private static final byte[] NO_BYTES = new byte[0];

  private final byte kind;
  private final byte version;

  Format(int kind) {
    this(kind, 1);
  }

  Format(int kind, int version) {
    this.kind = (byte) kind;
    this.version = (byte) version;
  }

  public byte[] header() {
    return new byte[] {kind, version};
  }

  /** Returns the key version that a box claims, unchecked, or 0 if the box is too short. */
  public static int keyVersionOf(ByteString box) {
    return box.size() < HEADER_BYTES + Short.BYTES
        ? 0
        : Short.toUnsignedInt(box.substring(HEADER_BYTES).asReadOnlyByteBuffer().getShort());
  }

  /** Returns whether a manifest is a page's, and not that of a segment of chunks. */
  public static boolean isPage(ByteString manifest) {
    return REFERENCES.isKindOf(manifest);
  }

  /** Returns whether the bytes claim to be of this kind, in any version. */
  public boolean isKindOf(ByteString bytes) {
    return !bytes.isEmpty() && bytes.byteAt(0) == kind;
  }

  /** Returns what follows the header, or refuses another kind or an unknown version. */
  public ByteString body(ByteString bytes) {
    if (bytes.size() < HEADER_BYTES || !isKindOf(bytes)) {
      throw Refusal.damaged("expected " + this + " but found something else");
    }
    if (bytes.byteAt(1) != version) {
      throw new Refusal(
          Reason.UNKNOWN_VERSION,
          "%s has version %d, and this build reads version %d"
              .formatted(this, Byte.toUnsignedInt(bytes.byteAt(1)), version));
    }
    return bytes.substring(HEADER_BYTES);
  }

  /** Returns the header, then the prefix if any, then the message. */
  public byte[] encode(MessageLite message, byte... prefix) {
    return encodeInto(NO_BYTES, message, prefix);
  }

  /** Encodes into {@code spare} if that has the right length, and otherwise into a new array. */
  public byte[] encodeInto(byte[] spare, MessageLite message, byte... prefix) {
    int start = HEADER_BYTES + prefix.length;
    int length = start + message.getSerializedSize();
    byte[] bytes = spare.length == length ? spare : new byte[length];
    bytes[0] = kind;
    bytes[1] = version;
    System.arraycopy(prefix, 0, bytes, HEADER_BYTES, prefix.length);
    try {
      message.writeTo(CodedOutputStream.newInstance(bytes, start, bytes.length - start));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes;
  }

  /** The result shares the array, so the caller must not change it afterwards. */
  public <T> T decode(byte[] bytes, Parser<T> parser) {
    return decode(UnsafeByteOperations.unsafeWrap(bytes), parser);
  }

  public <T> T decode(ByteString bytes, Parser<T> parser) {
    return parse(body(bytes), parser);
  }

  /** Decodes a reply, or throws the refusal that the other side sent in its place. */
  public <T> T decodeReply(byte[] bytes, Parser<T> parser) {
    ByteString reply = UnsafeByteOperations.unsafeWrap(bytes);
    if (FAILURE.isKindOf(reply)) {
      Failure failure = FAILURE.decode(reply, Failure.parser());
      Reason reason = failure.getReason();
      throw new Refusal(
          reason == Reason.UNRECOGNIZED ? Reason.INTERNAL : reason, failure.getMessage());
    }
    return decode(reply, parser);
  }

  /** Parses a body whose header has been checked already, without copying its bulk bytes. */
  public <T> T parse(ByteString body, Parser<T> parser) {
    try {
      CodedInputStream input = body.newCodedInput();
      input.enableAliasing(true);
      return parser.parseFrom(input);
    } catch (IOException e) {
      throw Refusal.damaged(this + " is malformed");
    }
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', ' ');
  }
}
