package dev.hapax.sdk;

import dev.hapax.api.ObjectApi;
import dev.hapax.api.Param;
import dev.hapax.api.TenantApi;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.sdk.encrypted.ChunkEncryption;
import dev.hapax.sdk.prover.ClientProver;
import dev.hapax.sdk.resume.Journals;
import dev.hapax.sdk.settings.Setting;
import dev.hapax.sdk.transport.Failures;
import dev.hapax.sdk.transport.ObjectRef;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.transport.UploadSource;
import dev.hapax.sdk.trust.AttestedPeer;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.PinnedTenant;
import dev.hapax.sdk.trust.ServerTrust;
import dev.hapax.sdk.trust.TenantTrust;
import dev.hapax.sdk.volume.VolumeCalls;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.stream.Stream;

/**
 * A tenant's view of a server. Safe to share between threads.
 *
 * <pre>{@code
 * try (var hapax = new HapaxClient(ClientSettings.fromEnvironment())) {
 *   hapax.createBucket("backups");
 *   hapax.putFile("backups", "etc.tar", tar, PutOptions.NONE);
 * }
 * }</pre>
 */
public final class HapaxClient implements AutoCloseable {
  private final Rest rest;
  private final Retries retries;
  private final ServerTrust trust;
  private final VolumeCalls volumeCalls;
  private final Buckets buckets;
  private final Uploads uploads;
  private final FilePuts filePuts;
  private final ClientSettings settings;

  public HapaxClient(ClientSettings settings) {
    this.settings = settings;
    try {
      rest = settings.rest("HAPAX_TOKEN");
      retries = settings.retries();
      trust = settings.trust();
      var chunks =
          new ChunkEncryption(
              zoneId -> KeyGroups.managersOf(settings, zoneId),
              new ClientProver(settings.prover(), trust, rest.tokenId()));
      buckets =
          new Buckets(
              rest,
              trust,
              new Keystore(settings.folder()),
              chunks,
              settings.flag(Setting.HAPAX_SEALED_ONLY));
      volumeCalls = new VolumeCalls(rest, buckets.sessions());
      var journals = new Journals(settings.folder(), rest.tokenId(), settings.notices());
      uploads = new Uploads(buckets, retries, journals);
      filePuts =
          new FilePuts(this, this::modeOf, journals, settings.partBytes(), settings.notices());
    } catch (Refusal refusal) {
      throw Failures.of(refusal);
    }
  }

  /** Opens a session, checks the enclave at its other end, and pins the cluster and the tenant. */
  public Attestation attest() {
    return attest(TenantTrust::check);
  }

  /** Attests, and pins the token's tenant even if the profile is pinned to another. */
  public Attestation acceptTenant() {
    return attest(TenantTrust::accept);
  }

  private Attestation attest(BiFunction<TenantTrust, AttestedPeer, PinnedTenant> pin) {
    return retries.get(() -> {
      AttestedPeer enclave = buckets.sessions().attest();
      var _ = pin.apply(buckets.sessions().tenants(), enclave);
      return enclave.describe();
    });
  }

  /** Drops this server's pins, for when it has rightly been replaced by another cluster. */
  public void forgetServer() {
    retries.run(() -> trust.pins().forgetAll());
  }

  /** Makes a sealed bucket, which needs {@linkplain ClientKeys#create the profile's key}. */
  public boolean createBucket(String name) {
    return createBucket(name, BucketMode.SEALED);
  }

  /** Makes a bucket, and returns false if it was there already. */
  public boolean createBucket(String name, BucketMode mode) {
    return retries.get(() -> buckets.create(name, mode, /* objectLock= */ false));
  }

  /** Makes a sealed bucket. */
  public boolean createBucketWithObjectLock(String name) {
    return createBucketWithObjectLock(name, BucketMode.SEALED);
  }

  /** Makes a bucket with versioning and object lock. It refuses one that exists without them. */
  public boolean createBucketWithObjectLock(String name, BucketMode mode) {
    return retries.get(() -> buckets.create(name, mode, /* objectLock= */ true));
  }

  /** Deletes a bucket, which must be empty. */
  public void deleteBucket(String name) {
    Optional<PinnedTenant> tenant = retries.get(buckets::pinnedTenant);
    retries.delete(() -> buckets.delete(name), Reason.NO_SUCH_BUCKET);
    retries.run(() ->
        tenant.ifPresent(it -> {
          it.pinDeleted(Mode.SEALED, name);
          it.backupsOf(name).remove();
        }));
  }

  public List<BucketInfo> buckets() {
    return retries.get(buckets::list);
  }

  /** Stores an object in one request. For a file that may be large, see {@link #putFile}. */
  public ObjectInfo put(String bucket, String key, Content content, PutOptions options) {
    return put(bucket, key, new UploadSource(content), options);
  }

  boolean takesHints(String bucket) {
    return retries.get(() -> buckets.transfersOf(bucket).takesHints());
  }

  ObjectInfo put(String bucket, String key, UploadSource source, PutOptions options) {
    return retries.get(
        () -> source.attempt(() -> buckets.transfersOf(bucket).put(bucket, key, source, options)));
  }

  /**
   * A file larger than {@code HAPAX_PART_SIZE} goes in parts. If that is cut short, the same call,
   * in any process with this profile, sends only what is missing or has changed. A pipe or a device
   * goes as a stream.
   *
   * @throws IOException if the file or its journal cannot be used, or the file changes meanwhile
   */
  public ObjectInfo putFile(String bucket, String key, Path file, PutOptions options)
      throws IOException {
    return putFile(bucket, key, file, options, _ -> {});
  }

  /** Stores a file, and tells the listener on any thread how far into it the upload has got. */
  public ObjectInfo putFile(
      String bucket, String key, Path file, PutOptions options, LongConsumer progress)
      throws IOException {
    // Files of /proc and /sys claim to be empty.
    if (!Files.isRegularFile(file) || Files.size(file) == 0) {
      return put(bucket, key, Content.ofFile(file), options);
    }
    try (FileChannel channel = FileChannel.open(file)) {
      return putFile(bucket, key, channel, options, progress);
    }
  }

  /** Stores a regular file that the caller has opened, and closes. */
  public ObjectInfo putFile(
      String bucket, String key, FileChannel file, PutOptions options, LongConsumer progress)
      throws IOException {
    try {
      return filePuts.put(bucket, key, file, options, progress);
    } catch (Refusal refusal) {
      throw Failures.of(refusal);
    }
  }

  /**
   * Copies on the server, between buckets of one mode, and moves no content. The result has content
   * type and metadata only if they were replaced.
   */
  public ObjectInfo copy(
      String sourceBucket, String sourceKey, String bucket, String key, CopyOptions options) {
    return retries.get(
        () -> buckets.copy(new ObjectRef(sourceBucket, sourceKey), bucket, key, options));
  }

  public Batches batches() {
    return new Batches(buckets, retries, filePuts);
  }

  public Versions versions() {
    return new Versions(buckets, retries);
  }

  public BucketSettings bucketSettings() {
    return new BucketSettings(buckets, retries);
  }

  public BucketKeys bucketKeys() {
    return new BucketKeys(buckets, retries);
  }

  public AccessKeys accessKeys() {
    return new AccessKeys(buckets::checkedRest, Optional.empty(), retries);
  }

  public Volumes volumes() {
    return new Volumes(buckets, volumeCalls, retries);
  }

  /** Returns the backups in a sealed or client-encrypted bucket. */
  public Backups backups(String bucket) {
    return retries.get(() -> {
      Refusal.require(
          buckets.transfersOf(bucket).mode() != BucketMode.GATEWAY,
          "the operator can read the gateway bucket "
              + bucket
              + "; backups need a sealed or client-encrypted one, as hapax mb makes");
      return new Backups(
          new RemoteBucket(this, bucket),
          buckets.sessions().keyring().tenant().backupsOf(bucket),
          settings);
    });
  }

  public Uploads uploads() {
    return uploads;
  }

  public ObjectStream get(String bucket, String key) {
    return get(bucket, key, 0, Long.MAX_VALUE);
  }

  /** The range is cut to the object's size. */
  public ObjectStream get(String bucket, String key, long start, long length) {
    return new ObjectStream(buckets, retries, new ObjectRef(bucket, key), start, length);
  }

  public ObjectInfo head(String bucket, String key) {
    try (ObjectStream nothing = get(bucket, key, 0, 0)) {
      return nothing.info();
    }
  }

  /** In a bucket with versioning this only adds a delete marker. */
  public void delete(String bucket, String key) {
    var _ = versions().deleteCurrent(bucket, key);
  }

  /** Lists up to 1,000 entries. Empty strings mean no prefix, no delimiter and the start. */
  public ObjectPage list(String bucket, String prefix, String delimiter, String after) {
    return retries.get(() -> {
      var call = ObjectApi.LIST_OBJECTS.at(bucket).query(Param.PREFIX, prefix);
      ObjectApi.ObjectPage page =
          buckets
              .checkedRest()
              .call(call.query(Param.DELIMITER, delimiter).query(Param.AFTER, after));
      return new ObjectPage(
          page.objects().stream()
              .map(
                  it -> new ObjectInfo(it.key(), it.size(), it.etag(), it.modified(), "", Map.of()))
              .toList(),
          page.prefixes(),
          Optional.ofNullable(page.next()));
    });
  }

  /** Lists every object under the prefix, fetched a page at a time. */
  public Stream<ObjectInfo> listAll(String bucket, String prefix) {
    Function<String, ObjectPage> fetch = after -> list(bucket, prefix, "", after);
    return Pages.from(fetch.apply(""), page -> page.next().map(fetch))
        .flatMap(page -> page.objects().stream());
  }

  /** Returns the fields of {@code GET /v1/usage}. */
  public Map<String, Object> usage() {
    return retries.get(() -> buckets.checkedRest().fields(TenantApi.USAGE.at()));
  }

  private BucketMode modeOf(String bucket) {
    return retries.get(() -> buckets.transfersOf(bucket).mode());
  }

  @Override
  public void close() {
    buckets.close();
    rest.close();
  }
}
