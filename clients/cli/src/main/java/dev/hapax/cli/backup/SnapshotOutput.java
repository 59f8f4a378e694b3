package dev.hapax.cli.backup;

import dev.hapax.cli.output.Output;
import dev.hapax.cli.output.Text;
import dev.hapax.protocol.Bytes;
import dev.hapax.sdk.SnapshotFile;
import dev.hapax.sdk.SnapshotInfo;
import dev.hapax.sdk.backup.tree.TreePath;
import java.util.Base64;
import java.util.Locale;
import java.util.Map;

/** Formats snapshots and their files for output. */
final class SnapshotOutput {
  private SnapshotOutput() {}

  static String shortId(String id) {
    return id.substring(0, 8);
  }

  static Map<String, Object> fieldsOf(SnapshotInfo snapshot) {
    return Output.fields(
        "id",
        snapshot.id(),
        "time",
        snapshot.time(),
        "host",
        snapshot.host(),
        "paths",
        snapshot.paths(),
        "tags",
        snapshot.tags(),
        "files",
        snapshot.files(),
        "bytes",
        snapshot.bytes(),
        "problems",
        snapshot.problems());
  }

  static String lineOf(SnapshotInfo snapshot) {
    return "%s  %s  %10s  %s  %s%s%s"
        .formatted(
            shortId(snapshot.id()),
            Text.time(snapshot.time()),
            Text.size(snapshot.bytes()),
            snapshot.host(),
            String.join(" ", snapshot.paths()),
            snapshot.tags().isEmpty() ? "" : "  " + snapshot.tags(),
            snapshot.problems() == 0 ? "" : "  (" + count(snapshot.problems(), "problem") + ")");
  }

  static Map<String, Object> fieldsOf(SnapshotFile file) {
    Map<String, Object> fields =
        Output.fields(
            "path",
            file.path(),
            "type",
            file.type().name().toLowerCase(Locale.ROOT),
            "size",
            file.size(),
            "mode",
            "%04o".formatted(file.mode() & 07777),
            "uid",
            Integer.toUnsignedLong(file.uid()),
            "gid",
            Integer.toUnsignedLong(file.gid()),
            "modified",
            file.modified());
    if (!Bytes.wrap(file.rawPath()).isValidUtf8()) {
      fields.put("pathBase64", Base64.getEncoder().encodeToString(file.rawPath()));
    }
    if (file.type() == SnapshotFile.Type.LINK) {
      fields.put("target", targetOf(file));
    }
    return fields;
  }

  static String lineOf(SnapshotFile file) {
    return "%04o  %s  %12d  %s"
            .formatted(file.mode() & 07777, Text.time(file.modified()), file.size(), pathOf(file))
        + (file.type() == SnapshotFile.Type.LINK ? " -> " + targetOf(file) : "");
  }

  static String pathOf(SnapshotFile file) {
    return file.type() == SnapshotFile.Type.FOLDER ? file.path() + "/" : file.path();
  }

  static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  private static String targetOf(SnapshotFile link) {
    return TreePath.textOf(Bytes.wrap(link.linkTarget()));
  }
}
