package dev.hapax.sdk.transport;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.keys.KeyRef;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The public names of a bucket's or a volume's keys, as the REST API has them. */
public final class KeyJson {
  private KeyJson() {}

  /** The current one first. */
  public static List<KeyRef> refsOf(Json json) {
    Stream<Json> older =
        json.optional("olderKeys").stream().flatMap(_ -> json.list("olderKeys").stream());
    return Stream.concat(
            Stream.of(refOf(json, "keyId", "keySalt")), older.map(it -> refOf(it, "id", "salt")))
        .toList();
  }

  public static Map<String, Object> fieldsOf(KeyRef key) {
    return new HashMap<>(
        Map.of("keyId", Bytes.hex(key.getId()), "keySalt", Bytes.hex(key.getSalt())));
  }

  private static KeyRef refOf(Json json, String id, String salt) {
    return KeyRef.newBuilder().setId(bytesOf(json, id)).setSalt(bytesOf(json, salt)).build();
  }

  private static ByteString bytesOf(Json json, String field) {
    String hex = json.optional(field).map(Json::text).orElse("");
    if (!hex.matches("(\\p{XDigit}{32})?")) {
      throw Json.unexpected();
    }
    return ByteString.fromHex(hex);
  }
}
