package dev.hapax.keymgr;

import com.google.protobuf.ByteString;
import dev.hapax.blobstore.BlobNames;
import dev.hapax.blobstore.BlobStore;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.calls.Rewrap;
import dev.hapax.protocol.calls.RewrapResult;
import dev.hapax.protocol.calls.RotateRoot;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keymgr.KeymgrReply;
import dev.hapax.protocol.keymgr.KeymgrRequest;
import dev.hapax.protocol.keys.WrappedKey;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * The zones' and tenants' keys in the blob store. No key is released before it is durable. Each
 * change is a compare-and-swap, so replicas cannot undo each other's changes, or put a key back
 * under a root key that is being retired.
 */
final class WrappedKeys {
  private static final int REWRAPS_PER_STEP = 50;

  private final BlobStore blobs;
  private final RootKeyHost root;
  private final ReentrantLock lock = new ReentrantLock(true);

  /** The name of the last key that the running rotation has rewrapped, or null if none runs. */
  private @Nullable String rewrappedTo;

  /** The root key's revision that the running rotation made. */
  private long rotatedTo;

  WrappedKeys(BlobStore blobs, RootKeyHost root) {
    this.blobs = blobs;
    this.root = root;
  }

  KeymgrReply.Builder handle(KeymgrRequest request) {
    lock.lock();
    try {
      return run(request, root.revision(), KeymgrReply.newBuilder());
    } catch (Refusal refusal) {
      throw refusal.reason() == Reason.CONFLICT
          ? Refusal.unavailable("another keymgr came first: " + refusal.getMessage())
          : refusal;
    } catch (IOException e) {
      throw new Refusal(Reason.UNAVAILABLE, "keymgr could not write its sealed root key", e);
    } finally {
      lock.unlock();
    }
  }

  /** Adds a root key. The next rotation rewraps all keys, and drops the older root keys. */
  void amend(RotateRoot request) throws IOException {
    Refusal.require(request.getAmendmentsCount() > 0, "the request has no amendment");
    lock.lock();
    try {
      var _ = root.rotate(root.revision(), request);
    } finally {
      lock.unlock();
    }
  }

  private KeymgrReply.Builder run(KeymgrRequest request, long revision, KeymgrReply.Builder reply)
      throws IOException {
    Rewrap.Builder rewrap = Rewrap.newBuilder();
    return switch (request.getRequestCase()) {
      case RELEASE -> reply.setFrame(release(request.getRelease()));
      case CREATE_ZONE ->
          reply.setId(
              create(revision, root.callWithRoot(Calls.CREATE_ZONE, request.getCreateZone())));
      case CREATE_TENANT ->
          reply.setId(
              create(
                  revision,
                  root.callWithRoot(Calls.CREATE_TENANT, zone(request.getCreateTenant()))));
      case ROTATE_ZONE ->
          reply.setKeyVersion(change(rewrap.setKey(zone(request.getRotateZone())).setRotate(true)));
      case ROTATE_TENANT ->
          reply.setKeyVersion(
              change(rewrap.setKey(tenant(request.getRotateTenant())).setRotate(true)));
      case RETIRE_DATA_KEYS -> {
        KeymgrRequest.RetireDataKeys retire = request.getRetireDataKeys();
        yield reply.setKeyVersion(
            change(rewrap.setKey(zone(retire.getZoneId())).setRetireBelow(retire.getBelow())));
      }
      case DESCRIBE_ZONE ->
          reply.setKeyVersion(
              root.callWithRoot(
                      Calls.REWRAP, rewrap.setKey(zone(request.getDescribeZone())).build())
                  .getKeyVersion());
      case DESCRIBE_TENANT -> {
        WrappedKey tenant = load(BlobNames.tenantKey(request.getDescribeTenant()));
        yield reply.setId(tenant.getZoneId()).setRemoved(tenant.getRemoved());
      }
      case REMOVE_TENANT -> {
        // The blob stays, so that a restore can tell a removed tenant from a lost key.
        ByteString id = request.getRemoveTenant();
        blobs.put(
            BlobNames.tenantKey(id),
            List.of(encode(WrappedKey.newBuilder().setId(id).setRemoved(true).build())));
        yield reply;
      }
      case ROTATE_ROOT ->
          request.getRotateRoot()
              ? startRotation(revision, reply)
              : continueRotation(revision, reply);
      case ACCEPT_SESSION, ADMIT_SESSION, OWNER, SERVE_KEYS, REQUEST_NOT_SET ->
          throw new Refusal(Reason.NOT_IMPLEMENTED, "unknown keymgr request");
    };
  }

  private KeymgrReply.Builder startRotation(long revision, KeymgrReply.Builder reply)
      throws IOException {
    rewrappedTo = null;
    rotatedTo = root.rotate(revision, RotateRoot.getDefaultInstance());
    rewrappedTo = "";
    return reply;
  }

  /** The old root keys go only once every key has been rewrapped. Until then, old and new work. */
  private KeymgrReply.Builder continueRotation(long revision, KeymgrReply.Builder reply)
      throws IOException {
    if (rewrappedTo == null || revision != rotatedTo) {
      throw Refusal.unavailable("keymgr has restarted, or finished another rotation; rotate again");
    }
    // Tenants' names sort before zones'.
    List<BlobStore.Listed> next = blobs.list(BlobNames.TENANT_KEYS, rewrappedTo, REWRAPS_PER_STEP);
    if (next.isEmpty()) {
      next = blobs.list(BlobNames.ZONE_KEYS, rewrappedTo, REWRAPS_PER_STEP);
    }
    for (BlobStore.Listed blob : next) {
      rewrap(blob.name());
      rewrappedTo = blob.name();
    }
    if (next.isEmpty()) {
      rewrappedTo = null;
      var _ = root.rotate(rotatedTo, RotateRoot.newBuilder().setRetire(true).build());
    }
    return reply.setRewrapped(next.size()).setDone(next.isEmpty());
  }

  private void rewrap(String name) {
    try {
      WrappedKey key = load(name);
      if (!key.getRemoved()) {
        replace(
            name,
            key,
            root.callWithRoot(Calls.REWRAP, Rewrap.newBuilder().setKey(key).build()).getKey());
      }
    } catch (Refusal refusal) {
      throw new Refusal(
          refusal.reason(), name + " could not be rewrapped: " + refusal.getMessage(), refusal);
    }
  }

  private Frame release(KeymgrRequest.Release request) {
    ReleaseKeys.Builder keys = ReleaseKeys.newBuilder().setSession(request.getSession());
    switch (request.getOwnerCase()) {
      case TENANT_ID ->
          keys.setTenant(tenant(request.getTenantId())).setZone(zone(keys.getTenant().getZoneId()));
      case ZONE_ID -> keys.setZone(zone(request.getZoneId()));
      case OWNER_NOT_SET -> {}
    }
    return root.callWithRoot(Calls.RELEASE_KEYS, keys.build());
  }

  private int change(Rewrap.Builder request) {
    RewrapResult changed = root.callWithRoot(Calls.REWRAP, request.build());
    replace(nameOf(changed.getKey()), request.getKey(), changed.getKey());
    return changed.getKeyVersion();
  }

  WrappedKey zone(ByteString id) {
    return load(BlobNames.zoneKey(id));
  }

  WrappedKey tenant(ByteString id) {
    WrappedKey key = load(BlobNames.tenantKey(id));
    if (key.getRemoved()) {
      throw new Refusal(Reason.NOT_FOUND, "the tenant has been removed");
    }
    return key;
  }

  /** Fails if the root has changed, since that rotation's listing may have missed this key. */
  private ByteString create(long revision, WrappedKey key) {
    blobs.replace(nameOf(key), Optional.empty(), encode(key));
    if (root.revision() != revision) {
      blobs.delete(nameOf(key));
      throw BlobStore.changedMeanwhile(BlobNames.CLUSTER);
    }
    return key.getId();
  }

  private void replace(String name, WrappedKey old, WrappedKey key) {
    ByteString stored = blobs.read(name);
    if (!Format.WRAPPED_KEY.decode(stored, WrappedKey.parser()).equals(old)) {
      throw BlobStore.changedMeanwhile(name);
    }
    blobs.replace(name, Optional.of(stored), encode(key));
  }

  private static String nameOf(WrappedKey key) {
    return key.getZoneId().isEmpty()
        ? BlobNames.zoneKey(key.getId())
        : BlobNames.tenantKey(key.getId());
  }

  private static ByteString encode(WrappedKey key) {
    return Bytes.wrap(Format.WRAPPED_KEY.encode(key));
  }

  private WrappedKey load(String name) {
    return Format.WRAPPED_KEY.decode(blobs.read(name), WrappedKey.parser());
  }
}
