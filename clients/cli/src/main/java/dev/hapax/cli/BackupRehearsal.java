package dev.hapax.cli;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Sessions;
import dev.hapax.crypto.Aead;
import dev.hapax.crypto.Channel;
import dev.hapax.crypto.Handshake;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.backup.Snapshot;
import dev.hapax.protocol.keys.KeyPair;
import dev.hapax.protocol.keys.Proof;
import dev.hapax.protocol.recipe.Metadata;
import dev.hapax.protocol.sealed.ClientMessage;
import dev.hapax.protocol.sealed.EnclaveMessage;
import dev.hapax.protocol.sealed.SessionMessage;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.RestoreOptions;
import dev.hapax.sdk.Retention;
import dev.hapax.sdk.VersionInfo;
import dev.hapax.sdk.backup.create.BackupRun;
import dev.hapax.sdk.backup.restore.ProtectedFolder;
import dev.hapax.sdk.backup.restore.Restore;
import dev.hapax.sdk.backup.store.BackupBucket;
import dev.hapax.sdk.backup.store.Packs;
import dev.hapax.sdk.backup.store.Repository;
import dev.hapax.sdk.transport.Hint;
import dev.hapax.sdk.trust.BackupPin;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The part of the {@link Rehearsal} that a stub server cannot drive: a session's cryptography, and
 * in-memory backups of a few generated files.
 */
final class BackupRehearsal {
  private static final int FILES = 2000;

  private BackupRehearsal() {}

  static void runIn(Path parent) throws IOException {
    rehearseSession();
    if (System.getProperty("os.name").equals("Linux")) {
      Path folder = Files.createTempDirectory(parent, "rehearsal");
      try {
        rehearseBackups(folder);
      } finally {
        try (Stream<Path> paths = Files.walk(folder)) {
          for (Path path : paths.toList().reversed()) {
            Files.delete(path);
          }
        }
      }
    }
  }

  private static void rehearseSession() {
    Handshake handshake = Sessions.Kind.CLIENT.handshake();
    Handshake.Response response =
        Sessions.respond(Sessions.Kind.CLIENT, Sessions.greeting(handshake));
    Channel channel =
        Sessions.complete(handshake, Sessions.reply(response, Proof.getDefaultInstance()))
            .channel();
    KeyPair signer = Signatures.generate();
    var _ =
        Signatures.verify(
            signer.getPublicKey(),
            Signatures.sign(signer.getPrivateKey(), "rehearsal"),
            "rehearsal");
    ClientMessage.Builder request = ClientMessage.newBuilder();
    request.getPutBuilder().setMetadata(Metadata.newBuilder().putUser("name", "value"));
    ByteString frame = channel.send(Format.CLIENT_MESSAGE.encode(request.build()));
    byte[] message =
        Format.SESSION_MESSAGE.encode(
            SessionMessage.newBuilder()
                .setFrame(frame)
                .setGet(SessionMessage.Get.getDefaultInstance())
                .build());
    var _ = Format.ENCLAVE_MESSAGE.decode(Format.ENCLAVE_MESSAGE.header(), EnclaveMessage.parser());
    Aead aead = Key.random().derive("rehearsal").aead();
    var _ = aead.decrypt(Format.SEALED_DATA, aead.encrypt(Format.SEALED_DATA, message));
  }

  private static void rehearseBackups(Path folder) throws IOException {
    Path source = Files.createDirectory(folder.resolve("source"));
    for (int i = 0; i < FILES; i++) {
      Files.writeString(
          Files.createDirectories(source.resolve("folder-" + i % 50)).resolve("file-" + i),
          (i + " ").repeat(i == 0 ? 1 << 20 : i));
    }
    var repository =
        new Repository(new MemoryBucket(), new BackupPin(folder, folder.resolve("pin")), _ -> {});
    for (int run = 0; run < 2; run++) {
      var _ =
          new BackupRun(repository, folder, BackupOptions.NONE, BackupListener.NONE)
              .ofPaths(List.of(source));
    }
    Snapshot last = repository.history().readAll((_, _) -> {}).getLast().body();
    var _ =
        new Restore(
                new Packs(repository.bucket()),
                last,
                RestoreOptions.only("folder-1*"),
                BackupListener.NONE,
                new ProtectedFolder(source, _ -> {}))
            .into(folder.resolve("target"));
  }

  private static final class MemoryBucket implements BackupBucket {
    private final NavigableMap<String, byte[]> objects = new ConcurrentSkipListMap<>();

    @Override
    public String name() {
      return "rehearsal";
    }

    @Override
    public void list(String prefix, String after, Consumer<VersionInfo> each) {
      objects
          .tailMap(after, false)
          .forEach((key, bytes) -> {
            if (key.startsWith(prefix)) {
              each.accept(
                  new VersionInfo(
                      Limits.BACKUP_PREFIX + key,
                      key,
                      true,
                      false,
                      true,
                      bytes.length,
                      Optional.empty(),
                      Instant.EPOCH,
                      Optional.empty(),
                      false));
            }
          });
    }

    @Override
    public <T> T read(VersionInfo object, long start, long length, Reader<T> reader) {
      try {
        return reader.from(
            new ByteArrayInputStream(
                requireNonNull(objects.get(object.versionId())), (int) start, (int) length));
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }

    @Override
    public void add(String key, byte[] bytes, int length, List<Hint> hints) {
      objects.putIfAbsent(key, Arrays.copyOf(bytes, length));
    }

    @Override
    public boolean takesHints() {
      return true;
    }

    @Override
    public boolean delete(VersionInfo object) {
      objects.remove(object.versionId());
      return true;
    }

    @Override
    public void requireMayDelete() {}

    @Override
    public void retain(VersionInfo object, Retention retention) {}
  }
}
