package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import org.apache.commons.compress.archivers.tar.TarArchiveEntry;
import org.apache.commons.compress.archivers.tar.TarArchiveOutputStream;

/** Archives whose headers all differ from one version to the next. */
public final class Tars {
  private Tars() {}

  public static ByteString of(int version, List<ByteString> files) {
    ByteString.Output bytes = ByteString.newOutput();
    try (var tar = new TarArchiveOutputStream(bytes)) {
      for (int i = 0; i < files.size(); i++) {
        var entry = new TarArchiveEntry("folder/file-" + i);
        entry.setSize(files.get(i).size());
        entry.setModTime(version * 1000L);
        tar.putArchiveEntry(entry);
        files.get(i).writeTo(tar);
        tar.closeArchiveEntry();
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteString();
  }
}
