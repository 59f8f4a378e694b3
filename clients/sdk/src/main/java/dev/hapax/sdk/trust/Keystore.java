package dev.hapax.sdk.trust;

import com.google.protobuf.ByteString;
import dev.hapax.attestation.session.Memberships;
import dev.hapax.crypto.Key;
import dev.hapax.crypto.Signatures;
import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.ClientKey;
import dev.hapax.protocol.client.KeyExport;
import dev.hapax.protocol.client.Membership;
import dev.hapax.protocol.failure.Reason;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A profile's folder: the client's key, its memberships, and its pins. All of it is owner-only. */
public final class Keystore {
  private static final Pattern EXPORTED =
      Pattern.compile("memberships/[0-9a-f]{32}|servers/[0-9a-f]{32}/[a-z0-9+][\\w.@-]{0,127}");

  private final Path folder;
  private final Path keyFile;

  public Keystore(Path folder) {
    this.folder = folder;
    keyFile = folder.resolve("client.key");
  }

  public static String idOf(ClientKey key) {
    return Bytes.hex(Memberships.keyId(Key.of(key.getSecret())));
  }

  public Pins pinsOf(URI server) {
    ByteString hash =
        Bytes.sha256(ByteString.copyFromUtf8(server.toString().toLowerCase(Locale.ROOT)));
    return new Pins(folder.resolve("servers").resolve(Bytes.hex(hash.substring(0, 16))));
  }

  public Optional<ClientKey> key() {
    try {
      return PrivateFiles.read(keyFile)
          .map(text -> Armor.decode(Format.CLIENT_KEY, text.toByteArray(), ClientKey.parser()));
    } catch (Refusal refusal) {
      throw Refusal.invalid(keyFile + ": " + refusal.getMessage());
    }
  }

  public ClientKey requireKey() {
    return key().orElseThrow(() -> Refusal.invalid("there is no key in " + folder + " yet"));
  }

  public ClientKey keyOrNew(Consumer<String> notices) {
    if (key().isEmpty()
        && keepIfFirst(
            ClientKey.newBuilder()
                .setSecret(Bytes.random(Key.BYTES))
                .setSigner(Signatures.generate())
                .setRecipeSecret(Bytes.random(Key.BYTES))
                .build())) {
      notices.accept(
          "Made the key "
              + keyFile
              + ". Back it up with `hapax key export`: without it, nobody can open what it seals.");
    }
    return requireKey();
  }

  public Optional<Membership> membership(ByteString zoneId) {
    return PrivateFiles.read(membershipFile(zoneId))
        .map(bytes -> Format.MEMBERSHIP.decode(bytes, Membership.parser()));
  }

  public void keep(Membership membership) {
    Refusal.require(membership.getZoneId().size() == Limits.ID_BYTES, "a zone id has 16 bytes");
    PrivateFiles.write(
        membershipFile(membership.getZoneId()), Bytes.wrap(Format.MEMBERSHIP.encode(membership)));
  }

  public KeyExport export() {
    KeyExport.Builder export = KeyExport.newBuilder().setKey(requireKey());
    try (Stream<Path> files = Files.walk(folder.toRealPath())) {
      for (Path file : files.toList()) {
        String name =
            folder.toRealPath().relativize(file).toString().replace(File.separatorChar, '/');
        if (EXPORTED.matcher(name).matches()) {
          PrivateFiles.read(file).ifPresent(content -> export.putFiles(name, content));
        }
      }
    } catch (IOException e) {
      throw PrivateFiles.failure("read", folder, e);
    }
    return export.build();
  }

  /** Returns the key's id. */
  public String importAll(KeyExport export) {
    String id = idOf(export.getKey());
    Refusal.require(
        export.getFilesMap().keySet().stream().allMatch(EXPORTED.asMatchPredicate()),
        "the export holds an unknown kind of file");
    if (!keepIfFirst(export.getKey()) && !idOf(requireKey()).equals(id)) {
      throw new Refusal(
          Reason.ALREADY_EXISTS,
          "this profile has the key "
              + idOf(requireKey())
              + ", and replacing it would lock its buckets; import into another profile");
    }
    export
        .getFilesMap()
        .forEach((name, content) -> PrivateFiles.writeNew(folder.resolve(name), content));
    return id;
  }

  private boolean keepIfFirst(ClientKey key) {
    return PrivateFiles.writeNew(
        keyFile, ByteString.copyFromUtf8(Armor.encode(Format.CLIENT_KEY, key) + "\n"));
  }

  private Path membershipFile(ByteString zoneId) {
    return folder.resolve("memberships").resolve(Bytes.hex(zoneId));
  }
}
