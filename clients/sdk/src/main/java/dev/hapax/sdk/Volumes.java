package dev.hapax.sdk;

import com.google.protobuf.ByteString;
import dev.hapax.api.VolumeApi;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.VolumeLimits;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.protocol.volume.VolumeEdit;
import dev.hapax.protocol.volume.VolumeHead;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.trust.KeyFiles;
import dev.hapax.sdk.trust.KeySet;
import dev.hapax.sdk.trust.PinnedTenant;
import dev.hapax.sdk.trust.TenantKeyring;
import dev.hapax.sdk.volume.CachedDisk;
import dev.hapax.sdk.volume.RemoteVolume;
import dev.hapax.sdk.volume.VolumeCalls;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;

/** The tenant's block volumes. Like a sealed bucket, each opens only with its own key. */
public final class Volumes {
  private final Buckets buckets;
  private final VolumeCalls calls;
  private final Retries retries;

  Volumes(Buckets buckets, VolumeCalls calls, Retries retries) {
    this.buckets = buckets;
    this.calls = calls;
    this.retries = retries;
  }

  /** Makes a volume, which takes no space until it is written. The size is a multiple of 4 KiB. */
  public void create(String name, long size) {
    make(
        name,
        "",
        VolumeHead.newBuilder().setCapacity(Retries.once(() -> VolumeLimits.checkedSize(size))));
  }

  /** Makes a read-only volume of all that the source's writer has flushed. Nothing is copied. */
  public void snapshot(String source, String name) {
    make(name, source, VolumeHead.newBuilder().setReadOnly(true));
  }

  /** Makes a writable volume of all that the source's writer has flushed. Nothing is copied. */
  public void clone(String source, String name) {
    make(name, source, VolumeHead.newBuilder());
  }

  /**
   * A writer goes on at the size that it knows. To shrink drops the blocks past the end, and fences
   * the writer.
   */
  public void resize(String name, long size, boolean mayShrink) {
    retries.run(() -> {
      KeySet keys = calls.keysOf(name);
      VolumeHead head = calls.head(keys, ByteString.EMPTY);
      boolean shrinks = VolumeLimits.checkedSize(size) < head.getCapacity();
      Refusal.require(
          mayShrink || !shrinks,
          "the volume has "
              + head.getCapacity()
              + " bytes, and shrinking it loses those past its new end");
      ByteString writer = shrinks ? calls.takeOver(name, Bytes.randomId()) : ByteString.EMPTY;
      calls.write(
          keys,
          SessionMessage.WriteVolume.newBuilder().setWriter(writer),
          List.of(),
          () ->
              VolumeEdit.newBuilder()
                  .setBase(head)
                  .setHead(head.toBuilder().setCapacity(size).setRevision(head.getRevision() + 1)));
    });
  }

  /** Lists the volumes and snapshots by name. */
  public List<VolumeInfo> list() {
    return Pages.of(retries, buckets::checkedRest, VolumeApi.LIST_VOLUMES.at(), it -> it.next())
        .flatMap(page -> page.volumes().stream())
        .map(Volumes::infoOf)
        .toList();
  }

  /** Deletes a volume, but not its snapshots and clones. A writer's later writes fail. */
  public void delete(String name) {
    Optional<PinnedTenant> tenant = retries.get(buckets::pinnedTenant);
    retries.delete(
        () -> buckets.checkedRest().run(VolumeApi.DELETE_VOLUME.at(VolumeLimits.checkedName(name))),
        Reason.NOT_FOUND);
    retries.run(() -> tenant.ifPresent(it -> it.pinDeleted(Mode.VOLUME, name)));
  }

  /** Shares as {@link BucketKeys#share} does. The share opens none of the snapshots or clones. */
  public String share(String name, char[] passphrase) {
    return retries.get(
        () -> KeyFiles.encode(Format.SHARED_KEY, keyring().share(calls.keysOf(name)), passphrase));
  }

  /**
   * Puts a volume or snapshot under a new key of this profile, in one step, and returns the key's
   * id. Whoever serves it is fenced.
   *
   * @param takeOver allows it where a colleague has shared the key, who is then locked out
   */
  public String rotateKey(String name, boolean takeOver) {
    return retries.get(() -> {
      KeySet old = calls.keysOf(name);
      BucketKeys.requireOwn(old, takeOver);
      KeySet next = keyring().next(Mode.VOLUME, name);
      VolumeHead head = calls.head(old, ByteString.EMPTY);
      calls.write(
          next,
          SessionMessage.WriteVolume.newBuilder().setSourceKeyId(old.currentId()),
          List.of(),
          () ->
              VolumeEdit.newBuilder()
                  .setSourceKey(old.current().sessionKey())
                  .setBase(head)
                  .setHead(head.toBuilder().setRevision(head.getRevision() + 1)));
      keyring().pinAsOnlyKey(next);
      return Bytes.hex(next.currentId());
    });
  }

  /** Accepts the volume's key despite any pin, as {@link BucketKeys#accept} does. */
  public void accept(String name, boolean legacyKey) {
    retries.run(() -> keyring().tenant().accept(name, Mode.VOLUME, legacyKey));
  }

  /**
   * Unless it is a snapshot, this takes the volume over, and the later writes of whoever had it
   * fail.
   *
   * @param cacheBytes for blocks that were read or written lately; at least 8 MiB
   * @param patience how long a request waits for a server that is away before it fails
   */
  public Disk open(String name, long cacheBytes, Duration patience) {
    return retries.get(() -> {
      // This is checked first, so that a call that cannot succeed fences nobody.
      CachedDisk.requireEnoughCache(cacheBytes);
      return new CachedDisk(new RemoteVolume(calls, name), cacheBytes, patience, retries.notices());
    });
  }

  private static VolumeInfo infoOf(VolumeApi.Volume it) {
    return new VolumeInfo(
        it.name(), it.size(), it.written(), it.snapshot(), it.created(), it.modified());
  }

  private void make(String name, String source, VolumeHead.Builder head) {
    head.setId(Bytes.randomId());
    KeySet keys = retries.get(() -> keyring().next(Mode.VOLUME, name));
    var attempts = new AtomicInteger();
    retries.run(() -> {
      boolean repeat = attempts.getAndIncrement() > 0;
      SessionMessage.WriteVolume.Builder clear =
          SessionMessage.WriteVolume.newBuilder().setIsNew(true).setSource(source);
      VolumeEdit.Builder edit = VolumeEdit.newBuilder().setHead(head).setSource(source);
      if (!source.isEmpty()) {
        KeySet.Entry ofSource = calls.keysOf(source).current();
        clear.setSourceKeyId(ofSource.ref().getId());
        edit.setSourceKey(ofSource.sessionKey());
      }
      try {
        calls.write(keys, clear, List.of(), () -> edit);
      } catch (Refusal refusal) {
        // The attempt whose answer was lost may have made it.
        if (!repeat || refusal.reason() != Reason.ALREADY_EXISTS || !calls.isUnder(keys)) {
          throw refusal;
        }
      }
      keyring().pinAsOnlyKey(keys);
    });
  }

  private TenantKeyring keyring() {
    return buckets.sessions().keyring();
  }
}
