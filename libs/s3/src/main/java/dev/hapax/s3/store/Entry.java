package dev.hapax.s3.store;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.VersionIds;
import dev.hapax.protocol.object.Digests;
import dev.hapax.protocol.object.VersionState;

/** What is known of a version, or of a part, without opening it. */
public record Entry(
    String key,
    ByteString version,
    long size,
    long modifiedMillis,
    Digests digests,
    VersionState versionState) {

  /** Without an MD5 it has a dash, which tells clients not to check content by it. */
  public String etag() {
    if (digests.getMd5().isEmpty()) {
      return versionEtag();
    }
    return "\""
        + Bytes.hex(digests.getMd5())
        + (digests.getParts() > 0 ? "-" + digests.getParts() : "")
        + "\"";
  }

  /** The quotes may be left out. A listing that could not open the MD5 has shown the other form. */
  public boolean hasEtag(String text) {
    String quoted = "\"" + text.strip().replace("\"", "") + "\"";
    return quoted.equals(etag()) || quoted.equals(versionEtag());
  }

  private String versionEtag() {
    return "\"v" + Bytes.hex(version) + "-1\"";
  }

  public boolean isMarker() {
    return versionState.getMarker();
  }

  public String versionId() {
    return versionIdOf(version, versionState);
  }

  public static String versionIdOf(ByteString version, VersionState versionState) {
    return versionState.getVersioned()
        ? VersionIds.text(VersionIds.of(version, versionState))
        : VersionIds.NULL;
  }
}
