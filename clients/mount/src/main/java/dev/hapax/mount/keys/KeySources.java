package dev.hapax.mount.keys;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Key;
import dev.hapax.mount.format.OuterKey;
import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.client.MountKey;
import dev.hapax.sdk.MountKeys;
import dev.hapax.sdk.trust.PrivateFiles;
import dev.hapax.sdk.trust.TextFiles;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Finds a mount's keys by the names that a person gives them. Each source is asked only when it is
 * named.
 */
public record KeySources(Supplier<MountKeys> profile, Supplier<Kmip> kmip) {
  public static final String FORMS = "profile[:N], tenant[:N], zone[:N], file:PATH or kmip:ID";

  public static String newKeyFile() {
    return Armor.encode(
            Format.MOUNT_KEY, MountKey.newBuilder().setSecret(Bytes.random(Key.BYTES)).build())
        + "\n";
  }

  public OuterKey outer(String source) {
    Refusal.require(
        !source.matches("(tenant|zone)(:.*)?"),
        "a server's key cannot be the outer one: the server could read the files");
    return OuterKey.of(secretOf(source));
  }

  /** Derives the inner key, which differs from the outer key of the same source. */
  public ByteString inner(String source) {
    return Bytes.wrap(secretOf(source).expand(Key.BYTES, "mount inner key"));
  }

  private Key secretOf(String source) {
    String[] parts = source.split(":", 2);
    String detail = parts.length == 2 ? parts[1] : "";
    return switch (parts[0]) {
      case "profile" -> keyVersion(detail, MountKeys::ofProfile);
      case "tenant" -> keyVersion(detail, MountKeys::ofTenant);
      case "zone" -> keyVersion(detail, MountKeys::ofZone);
      case "file" ->
          Key.of(
              Armor.decode(
                      Format.MOUNT_KEY,
                      TextFiles.decode(
                          PrivateFiles.read(Path.of(detail))
                              .orElseThrow(() -> Refusal.invalid("there is no key file " + detail))
                              .toByteArray()),
                      MountKey.parser())
                  .getSecret());
      case "kmip" -> Key.of(kmip.get().get(detail));
      default -> throw Refusal.invalid("a key is one of " + FORMS + ", not " + source);
    };
  }

  /** Each version number derives another key from the same secret, so that keys can be rotated. */
  private Key keyVersion(String number, Function<MountKeys, byte[]> which) {
    Refusal.require(number.matches("\\d{0,9}"), "a key's generation is a whole number");
    return Key.of(Bytes.wrap(which.apply(profile.get())))
        .derive("mount generation", Bytes.of(number.isEmpty() ? 0 : Long.parseLong(number)));
  }
}
