package dev.hapax.protocol;

import com.google.protobuf.ByteString;
import java.util.List;

/** Sizes that hosts and enclaves must agree on. */
public final class Limits {
  /** The length of the id of a zone, tenant, segment, container, request or object version. */
  public static final int ID_BYTES = 16;

  public static final int SLOTS = 256;

  /** An OIDC token's subject follows this prefix, in place of a key's id. */
  public static final String OIDC_PREFIX = "oidc:";

  /** This takes the place of a key's id when the operator asks. */
  public static final String OPERATOR = "operator";

  public static final String BUCKET_NAME = "[a-z0-9][a-z0-9._-]{0,62}";
  public static final String BUCKET_NAME_RULE =
      "a bucket name has 1 to 63 of a-z, 0-9, '.', '_' and '-', and starts with a letter or digit";

  /** Backups' keys have this prefix. Replacing one needs the right to delete; none expires. */
  public static final String BACKUP_PREFIX = ".hapax-backup/";

  public static final int MAX_KEY_BYTES = 1024;
  public static final int MAX_METADATA_BYTES = 8 * 1024;

  /** The headers that S3 keeps with an object, besides its content type and metadata. */
  public static final List<String> STORED_HEADERS =
      List.of(
          "cache-control",
          "content-disposition",
          "content-encoding",
          "content-language",
          "expires");

  public static final int MAX_LIST_ENTRIES = 1000;
  public static final long MAX_OBJECT_BYTES = 64L << 40;

  /** An object of up to this size lies in its catalog record. */
  public static final int TINY_BYTES = 4 * 1024;

  /**
   * An upload of up to this size is written even if known, so that its time tells nothing. It may
   * be staged in its catalog record first.
   */
  public static final int SMALL_BYTES = 256 * 1024;

  /** The size of every block of a sealed upload but the last. */
  public static final int SEALED_BLOCK_BYTES = 256 * 1024;

  /** A host can end a sealed upload's window only after a whole stride of this size. */
  public static final int SEALED_STRIDE_BYTES = 4 << 20;

  /** The limit on the requests in a batch. */
  public static final int MAX_BATCH = 64;

  /** A session's message holds a block, a batch, or 10,000 parts with a frame of metadata. */
  public static final int MAX_SESSION_MESSAGE_BYTES = SEALED_BLOCK_BYTES + 64 * 1024;

  public static final int MAX_CLIENT_SESSIONS = 4096;

  /** The limit on a bucket's older keys. A key stays while locked versions are under it. */
  public static final int MAX_OLDER_KEYS = 64;

  public static final int MAX_SHARES = 16;

  public static final int MAX_FEED_BYTES = 1 << 20;

  /** The size of an upload's first windows. See {@link #windowBytesFrom}. */
  public static final int WINDOW_BYTES = 32 << 20;

  /** The limit on one upload's windows that are closed but not yet released. */
  public static final int MAX_PENDING_WINDOWS = 6;

  /** The limit on the body of a stored segment or page. */
  public static final int MAX_BODY_BYTES = 512 * 1024;

  /** Restores, repairs and sweeps take hundreds of segments' manifests at a time. */
  public static final int MAX_SEGMENT_CHUNKS = 128;

  /** The memory for all the uploads in one enclave. */
  public static final long MAX_UPLOAD_MEMORY = 384L << 20;

  /** The limits on the parents that a client names for one upload, and on its hints. */
  public static final int MAX_PARENTS = 64;

  public static final int MAX_HINTS = 8192;

  public static final int MAX_STEP_BYTES = 8 << 20;
  public static final int MAX_STEP_SEGMENTS = 128;

  /** The limit on one read's steps that are planned but not yet assembled. */
  public static final int MAX_OPEN_STEPS = 8;

  /** An enclave holds this many uploads, this many reads and this many volume tasks. */
  public static final int MAX_TRANSFERS = 1024;

  /** The limit on the entries of the top-k indexes in one enclave. */
  public static final int MAX_TOP_K = 2 << 20;

  /** The memory for top-k, mark sets and the policies' counters in one enclave. */
  public static final long DEFAULT_TABLE_BYTES = 256L << 20;

  public static final long MAX_TABLE_BYTES = 512L << 20;

  /** This many index entries are retagged together. A last batch may have up to twice as many. */
  public static final int RETAG_BATCH = 16 * 1024;

  /** The limit on the parts of a multipart upload. */
  public static final int MAX_PARTS = 10_000;

  /** This limits the versions of the root key, a zone's data key and a tenant's page secret. */
  public static final int MAX_KEY_VERSIONS = 4096;

  /** A mark set covers a range of segment ids, which lies between 0 and this. */
  public static final long MARK_SET_END = 1L << 53;

  /** The size of one entry of a mark set, which holds up to 64 chunks of a segment. */
  public static final int MARK_SET_ENTRY_BYTES = 16;

  /** The limit on the segments that one repair of a damaged segment takes chunks from. */
  public static final int MAX_DONORS = 32;

  private Limits() {}

  /**
   * A window costs the same round trips whatever its size, so a long upload has larger windows. A
   * short upload gains more from having several windows to work on at once.
   */
  public static int windowBytesFrom(long position) {
    return position < 4L * WINDOW_BYTES ? WINDOW_BYTES : 2 * WINDOW_BYTES;
  }

  public static int checkedShards(int shards) {
    Refusal.require(shards >= 1 && shards <= SLOTS, "there are 1 to " + SLOTS + " shards");
    return shards;
  }

  public static int shardOf(int slot, int shards) {
    return slot % shards;
  }

  public static int slotOfPage(ByteString pageId) {
    return Byte.toUnsignedInt(pageId.byteAt(0));
  }
}
