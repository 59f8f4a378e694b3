package dev.hapax.sdk;

import com.google.protobuf.ByteString;
import dev.hapax.api.NodeApi;
import dev.hapax.attestation.EvidenceVerifier;
import dev.hapax.attestation.session.ClusterCharter;
import dev.hapax.attestation.session.OwnerKeys;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Envelopes;
import dev.hapax.crypto.Handshake;
import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.Owners;
import dev.hapax.protocol.calls.RotateRoot;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.keymgr.OwnerReply;
import dev.hapax.protocol.keymgr.OwnerRequest;
import dev.hapax.protocol.keys.Amendment;
import dev.hapax.protocol.keys.Approval;
import dev.hapax.protocol.keys.Charter;
import dev.hapax.protocol.keys.CharterTerms;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.Recovery;
import dev.hapax.protocol.keys.RecoveryShare;
import dev.hapax.protocol.keys.Role;
import dev.hapax.sdk.transport.Failures;
import dev.hapax.sdk.transport.Rest;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.trust.PrivateFiles;
import dev.hapax.sdk.trust.ServerTrust;
import dev.hapax.sdk.trust.TextFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/**
 * What a cluster's owner and share holders do, on their own machines. The admin token only admits
 * them: private keys stay here, and a share goes only into an enclave that the charter accepts.
 */
public final class OwnerClient implements AutoCloseable {
  /** The state is {@code uninitialised}, {@code locked} or {@code ready}. */
  public record Status(String state, Optional<String> clusterId, int threshold, int shares) {}

  private final Rest rest;
  private final Retries retries;
  private final ServerTrust trust;

  public OwnerClient(ClientSettings settings) {
    rest = Retries.once(() -> settings.rest("HAPAX_ADMIN_TOKEN"));
    retries = Retries.once(settings::retries);
    trust = Retries.once(settings::trust);
  }

  public Status status() {
    return retries.get(() -> statusOf(current()));
  }

  /**
   * Writes {@code owner.key} and the share files into a folder that holds none, and then has the
   * enclave make the root key for them. In SGX it needs {@code HAPAX_MEASUREMENTS}.
   */
  public Status init(Path folder, int threshold, int shares) {
    OwnerKeys keys = Retries.once(() -> OwnerKeys.generate(threshold, shares));
    if (retries.get(this::current).hasRecovery()) {
      throw Failures.of(
          new Refusal(Reason.ALREADY_EXISTS, "this cluster has its root key already"));
    }
    return Retries.once(() -> {
      trust.requireReadyForFirstContact(rest.call(NodeApi.ATTESTATION.at()).simulated());
      write(keys, folder);
      OwnerReply reply = ask(OwnerRequest.newBuilder().setInit(keys.publicPart()));
      ClusterCharter charter = ClusterCharter.parse(reply.getRecovery().getCharter());
      Charter made = charter.fields();
      Owners asked = keys.publicPart();
      ServerTrust.requireTrusted(
          made.getOwnerKey().equals(asked.getOwnerKey())
              && made.getShareHoldersList().equals(asked.getShareHoldersList())
              && made.getThreshold() == threshold,
          "the cluster was made for other keys than ours");
      // The check is repeated with the evidence, since the first took the host's word.
      trust.requireReadyForFirstContact(reply.getEvidence().hasSimulated());
      EvidenceVerifier.Attested maker =
          trust.check(
              charter,
              reply.getEvidence(),
              Sessions.initReportData(charter.id()),
              Approval.getDefaultInstance(),
              () -> {});
      trust.vouchedFor(charter).pin(charter, maker);
      return statusOf(reply);
    });
  }

  /** Gives a locked keymgr one share, and returns how many more it needs. */
  public int recover(byte[] shareFile) {
    return retries.get(() -> {
      KeyPair holder =
          Armor.decode(Format.SHARE_KEY, TextFiles.decode(shareFile), KeyPair.parser());
      Handshake handshake = Sessions.Kind.KEYMGR.handshake();
      OwnerReply reply =
          ask(
              OwnerRequest.newBuilder()
                  .setGreet(Frame.newBuilder().setBytes(Sessions.greeting(handshake))));
      RecoveryShare share = open(reply.getRecovery(), holder);
      Sessions.UnverifiedSession keymgr = Sessions.complete(handshake, reply.getFrame().getBytes());
      // A real share opens only under its real charter. But anybody can seal a made-up one
      // to a holder, so this proves nothing about the cluster, and nothing is pinned.
      trust.check(
          trust.latest(reply.getRecovery().getCharter(), reply.getRecovery().getAmendmentsList()),
          keymgr.proof().getEvidence(),
          Sessions.reportData(keymgr.channel(), Role.KEYMGR),
          keymgr.proof().getApproval(),
          () -> {});
      Frame frame =
          reply.getFrame().toBuilder()
              .setBytes(keymgr.channel().send(Format.RECOVERY_SHARE.encode(share)))
              .build();
      return ask(OwnerRequest.newBuilder().setSubmitShare(frame)).getSharesNeeded();
    });
  }

  /** Lets the build with this measurement have the cluster's keys. */
  public void approve(byte[] ownerKeyFile, String measurement) {
    retries.run(() -> {
      KeyPair owner =
          Armor.decode(Format.OWNER_KEY, TextFiles.decode(ownerKeyFile), KeyPair.parser());
      ByteString build = ClientSettings.hash(measurement, "a measurement");
      ask(
          OwnerRequest.newBuilder()
              .setApprove(charterOf(owner).approve(owner.getPrivateKey(), build)));
    });
  }

  /**
   * Keeps a build from the cluster's keys and its clients for good, even the first one. Like the
   * next two, it makes a new root key, and {@link AdminClient#startRotateRoot} must follow.
   */
  public void withdrawBuild(byte[] ownerKeyFile, String measurement) {
    amend(
        ownerKeyFile,
        (_, terms) -> terms.addWithdrawnBuilds(ClientSettings.hash(measurement, "a measurement")));
  }

  /** Ends a key's membership of a private zone for good. */
  public void withdrawMember(byte[] ownerKeyFile, String zoneId, String keyId) {
    amend(
        ownerKeyFile,
        (_, terms) ->
            terms.addWithdrawnMembers(
                CharterTerms.Member.newBuilder()
                    .setZoneId(ClientKeys.id(zoneId, "zone"))
                    .setKeyId(ClientKeys.id(keyId, "key"))));
  }

  /**
   * Writes a new {@code owner.key} and new share files into a folder that holds none, and then has
   * them replace the old ones. The old key's approvals end with it.
   *
   * @param keptBuilds the measurements that stay approved, besides the cluster's first
   */
  public Status replaceOwner(
      byte[] ownerKeyFile, Path folder, int threshold, int shares, List<String> keptBuilds) {
    OwnerKeys keys = Retries.once(() -> OwnerKeys.generate(threshold, shares));
    return statusOf(
        amend(
            ownerKeyFile,
            (charter, terms) -> {
              terms.clearKeptBuilds().clearShareHolders();
              keptBuilds.forEach(
                  it -> terms.addKeptBuilds(ClientSettings.hash(it, "a measurement")));
              requireRunningBuildAmong(charter, terms.getKeptBuildsList());
              write(keys, folder);
              terms
                  .setOwnerKey(keys.publicPart().getOwnerKey())
                  .addAllShareHolders(keys.publicPart().getShareHoldersList())
                  .setThreshold(threshold);
            }));
  }

  /** Takes the host's word, since this check only spares the owner an outage. */
  private void requireRunningBuildAmong(ClusterCharter charter, List<ByteString> kept) {
    String running = rest.call(NodeApi.ATTESTATION.at()).measurement();
    Refusal.require(
        charter.fields().getSimulated()
            || Stream.concat(Stream.of(charter.fields().getFirstMeasurement()), kept.stream())
                .anyMatch(it -> Bytes.hex(it).equals(running)),
        "the server says that it runs the build %s, whose approval would end; if you approved it, name it among the builds to keep"
            .formatted(running));
  }

  private OwnerReply amend(
      byte[] ownerKeyFile, BiConsumer<ClusterCharter, CharterTerms.Builder> change) {
    KeyPair owner =
        Retries.once(
            () -> Armor.decode(Format.OWNER_KEY, TextFiles.decode(ownerKeyFile), KeyPair.parser()));
    ClusterCharter charter = retries.get(() -> charterOf(owner));
    List<Amendment> amendments =
        Retries.once(() -> {
          trust.requireKnown(charter);
          CharterTerms.Builder terms = charter.terms().toBuilder();
          change.accept(charter, terms);
          return charter.amend(owner.getPrivateKey(), terms);
        });
    return retries.get(() -> {
      // An attempt whose answer was lost may have made it.
      OwnerReply reply = current();
      if (!reply.getRecovery().getAmendmentsList().equals(amendments)) {
        reply =
            ask(
                OwnerRequest.newBuilder()
                    .setAmend(RotateRoot.newBuilder().addAllAmendments(amendments)));
      }
      trust.pinAmendments(charter.updatedBy(amendments));
      return reply;
    });
  }

  /** Returns the charter with its pinned amendments, so the owner never signs an older state. */
  private ClusterCharter charterOf(KeyPair owner) {
    OwnerReply status = current();
    Refusal.require(status.hasRecovery(), "the cluster has no root key yet");
    Recovery recovery = status.getRecovery();
    ClusterCharter charter = trust.latest(recovery.getCharter(), recovery.getAmendmentsList());
    trust.requireExpected(charter);
    Refusal.forbidUnless(
        charter.terms().getOwnerKey().equals(owner.getPublicKey()),
        "that is not the key of this cluster's owner");
    return charter;
  }

  private static RecoveryShare open(Recovery recovery, KeyPair holder) {
    ClusterCharter charter = ClusterCharter.of(recovery);
    int index = charter.terms().getShareHoldersList().indexOf(holder.getPublicKey());
    Refusal.forbidUnless(
        index >= 0 && index < recovery.getSharesCount(), "that share is not one of this cluster's");
    byte[] value =
        Envelopes.decrypt(
            holder.getPrivateKey(),
            recovery.getShares(index).getEnvelope(),
            charter.shareContext());
    return RecoveryShare.newBuilder().setNumber(index + 1).setValue(Bytes.wrap(value)).build();
  }

  private static void write(OwnerKeys keys, Path folder) {
    for (String name : keys.files().keySet()) {
      Refusal.require(
          !Files.exists(folder.resolve(name)),
          folder.resolve(name) + " exists; choose an empty folder");
    }
    keys.files()
        .forEach((name, text) ->
            PrivateFiles.write(folder.resolve(name), ByteString.copyFromUtf8(text)));
  }

  private OwnerReply current() {
    return ask(OwnerRequest.newBuilder().setStatus(None.getDefaultInstance()));
  }

  private OwnerReply ask(OwnerRequest.Builder request) {
    return Format.OWNER_REPLY.decode(
        rest.post(NodeApi.KEYMGR.path(), Format.OWNER_REQUEST.encode(request.build())),
        OwnerReply.parser());
  }

  private static Status statusOf(OwnerReply reply) {
    String state = reply.getState().name().toLowerCase(Locale.ROOT);
    if (!reply.hasRecovery()) {
      return new Status(state, Optional.empty(), 0, 0);
    }
    ClusterCharter charter = ClusterCharter.of(reply.getRecovery());
    return new Status(
        state,
        Optional.of(Bytes.hex(charter.id())),
        charter.terms().getThreshold(),
        charter.terms().getShareHoldersCount());
  }

  @Override
  public void close() {
    rest.close();
  }
}
