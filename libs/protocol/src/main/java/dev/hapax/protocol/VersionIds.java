package dev.hapax.protocol;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.object.VersionId;
import dev.hapax.protocol.object.VersionState;
import dev.hapax.protocol.recipe.Recipe;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names a version by its place among its key's versions and by its random id. */
public final class VersionIds {
  public static final String NULL = "null";

  private static final Pattern FORM = Pattern.compile("([0-7][0-9a-f]{15})([0-9a-f]{32})");

  private VersionIds() {}

  /** Names even a null version exactly, since the name "null" would pass to its successor. */
  public static VersionId of(ByteString version, VersionState versionState) {
    return VersionId.newBuilder()
        .setSequence(versionState.getSequence())
        .setVersion(version)
        .build();
  }

  public static VersionId of(Recipe recipe) {
    return of(recipe.getVersion(), recipe.getVersionState());
  }

  public static String text(VersionId id) {
    return id.getVersion().isEmpty()
        ? NULL
        : Bytes.hex(Bytes.of(id.getSequence()).concat(id.getVersion()));
  }

  public static Optional<VersionId> parse(String text) {
    Matcher id = FORM.matcher(text);
    if (!id.matches()) {
      return text.equals(NULL) ? Optional.of(VersionId.getDefaultInstance()) : Optional.empty();
    }
    return Optional.of(
        VersionId.newBuilder()
            .setSequence(HexFormat.fromHexDigitsToLong(id.group(1)))
            .setVersion(ByteString.fromHex(id.group(2)))
            .build());
  }
}
