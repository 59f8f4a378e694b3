package dev.hapax.s3.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.catalog.Conditions;
import dev.hapax.protocol.catalog.Multipart;
import dev.hapax.protocol.object.Checksum;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.PartTable;
import dev.hapax.protocol.recipe.PartVersion;
import java.util.List;
import java.util.SortedMap;

/** A tenant's multipart uploads. */
public interface UploadStore {
  /** An unfinished upload. */
  interface Upload {
    /** The kind of checksum that the object will have; it has no value yet. */
    Checksum checksum();

    Entry putPart(int number, Content content);

    /** Returns the parts by number, from the first whose number is above {@code after}. */
    SortedMap<Integer, Entry> parts(int after, int limit);

    Entry complete(
        List<PartVersion> parts, Digests digests, PartTable table, Conditions conditions);

    void abort();
  }

  /** Returns the upload's id. */
  ByteString create(Write write, Checksum checksum);

  /** Storing a part and completing need the customer's key, if the upload began with one. */
  Upload find(String bucket, String key, ByteString id, ByteString customerKey);

  /** The result may be in any order. */
  List<Multipart> list(String bucket, String prefix);
}
