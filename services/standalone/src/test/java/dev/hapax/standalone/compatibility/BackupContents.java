package dev.hapax.standalone.compatibility;

import dev.hapax.sdk.Backups;
import dev.hapax.sdk.SnapshotFile;
import dev.hapax.sdk.SnapshotFilter;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.Snapshots;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * All that a bucket's snapshots hold, as lines. Frozen data has them, so they are never reworded.
 */
final class BackupContents {
  private BackupContents() {}

  static List<String> of(Backups backups) {
    List<String> lines = new ArrayList<>();
    Snapshots snapshots = backups.snapshots();
    for (SnapshotInfo snapshot : snapshots.list(SnapshotFilter.ALL)) {
      lines.add(
          join(
              snapshot.id(),
              snapshot.time(),
              snapshot.host(),
              snapshot.paths(),
              snapshot.tags(),
              snapshot.files(),
              snapshot.bytes()));
      snapshots
          .root(snapshot)
          .forEachBelow(
              List.of(), file -> lines.add(snapshot.id().substring(0, 8) + " " + describe(file)));
    }
    return lines;
  }

  private static String describe(SnapshotFile file) {
    HexFormat hex = HexFormat.of();
    try {
      return join(
          Site.sha256(file.rawPath()).substring(0, 16),
          Integer.toOctalString(file.mode()),
          file.uid(),
          file.gid(),
          file.modified(),
          file.device(),
          hex.formatHex(file.linkTarget()),
          file.attributeNames().stream()
              .map(it -> hex.formatHex(it) + "=" + hex.formatHex(file.attribute(it).orElseThrow()))
              .toList(),
          file.type() == SnapshotFile.Type.FILE
              ? Site.sha256(file.open(0).readAllBytes()).substring(0, 16)
              : "");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String join(Object... facts) {
    return Stream.of(facts).map(String::valueOf).collect(Collectors.joining(" ")).strip();
  }
}
