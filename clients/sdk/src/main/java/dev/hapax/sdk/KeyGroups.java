package dev.hapax.sdk;

import com.google.protobuf.ByteString;
import dev.hapax.crypto.Quorum;
import dev.hapax.protocol.Armor;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.chunkkeys.KeyGroup;
import dev.hapax.protocol.chunkkeys.Roster;
import dev.hapax.sdk.chunkkeys.KeyManagerLink;
import dev.hapax.sdk.chunkkeys.KeyManagers;
import dev.hapax.sdk.transport.Retries;
import dev.hapax.sdk.trust.Keystore;
import dev.hapax.sdk.trust.PrivateFiles;
import dev.hapax.sdk.trust.TextFiles;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Groups of key managers. Each member is its own server, which a client profile reaches. */
public final class KeyGroups {
  private KeyGroups() {}

  /**
   * Has the key managers deal each other their keys, and returns the group as one line of text. It
   * is not secret. Clients that set it as {@code HAPAX_KEY_GROUP} get the same chunk keys from any
   * quorum of them.
   */
  public static String form(ClientSettings settings, List<String> profiles, int quorum) {
    return Retries.once(settings::retries)
        .get(() -> {
          var _ = new Quorum(quorum, profiles.size());
          List<KeyManagerLink> links = linksTo(settings, profiles, KeyManagerLink.Requirements.ANY);
          try {
            Roster roster =
                Roster.newBuilder()
                    .setQuorum(quorum)
                    .addAllMembers(links.stream().map(KeyManagerLink::memberKey).toList())
                    .build();
            KeyGroup.Builder group = KeyGroup.newBuilder().setRoster(roster);
            links.forEach(link -> group.addAllDealt(link.deal(roster)));
            return Armor.encode(Format.KEY_GROUP, group.build());
          } finally {
            links.forEach(KeyManagerLink::close);
          }
        });
  }

  /** Returns the group's key managers, or without a group the server's own. */
  static KeyManagers managersOf(ClientSettings settings, ByteString zoneId) {
    Optional<Path> file = settings.get("HAPAX_KEY_GROUP").map(Path::of);
    if (file.isEmpty() && settings.get("HAPAX_KEY_MANAGERS").isEmpty()) {
      return new KeyManagers(
          List.of(
              linkTo(
                  "keymgr", settings, new KeyManagerLink.Requirements(zoneId, ByteString.EMPTY))),
          Optional.empty(),
          settings.retries());
    }
    KeyGroup group = read(Path.of(settings.require("HAPAX_KEY_GROUP")));
    List<String> profiles = List.of(settings.require("HAPAX_KEY_MANAGERS").split("\\s*,\\s*"));
    Refusal.require(
        profiles.size() >= group.getRoster().getQuorum(),
        "HAPAX_KEY_MANAGERS must name at least the group's quorum of "
            + group.getRoster().getQuorum());
    return new KeyManagers(
        linksTo(
            settings,
            profiles,
            new KeyManagerLink.Requirements(
                ByteString.EMPTY, Bytes.wrap(Format.KEY_GROUP.encode(group)))),
        Optional.of(group.getRoster()),
        settings.retries());
  }

  private static KeyGroup read(Path file) {
    ByteString text =
        PrivateFiles.read(file)
            .orElseThrow(
                () -> Refusal.invalid("HAPAX_KEY_GROUP names " + file + ", which does not exist"));
    try {
      return Armor.decode(
          Format.KEY_GROUP, TextFiles.decode(text.toByteArray()), KeyGroup.parser());
    } catch (Refusal refusal) {
      throw Refusal.invalid(file + ": " + refusal.getMessage());
    }
  }

  private static List<KeyManagerLink> linksTo(
      ClientSettings settings, List<String> profiles, KeyManagerLink.Requirements terms) {
    Refusal.require(Set.copyOf(profiles).size() == profiles.size(), "a key manager is named twice");
    return profiles.stream().map(name -> linkTo(name, settings.ofProfile(name), terms)).toList();
  }

  static KeyManagerLink linkTo(
      String name, ClientSettings settings, KeyManagerLink.Requirements terms) {
    return new KeyManagerLink(
        name,
        settings.rest("HAPAX_TOKEN"),
        settings.trust(),
        new Keystore(settings.folder()),
        terms);
  }
}
