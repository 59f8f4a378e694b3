package dev.hapax.cli.files;

import dev.hapax.cli.output.Failure;
import dev.hapax.posix.FileStatus;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.PutOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What an object's metadata says of the file, folder or symbolic link that it was made from. */
public record FileMetadata(boolean isLink, Optional<Integer> mode, Optional<Instant> modified) {
  public static final String TYPE = "hapax-type";
  public static final String MTIME = "hapax-mtime";

  private static final String MODE = "hapax-mode";
  private static final String LINK = "symlink";
  private static final int SETUID_AND_SETGID = 06000;
  private static final int OWNER_ONLY = 0600;

  public static FileMetadata of(FileStamp file) {
    boolean isLink = file.kind() == FileStamp.Kind.LINK;
    return new FileMetadata(
        isLink, isLink ? Optional.empty() : Optional.of(file.mode()), Optional.of(file.modified()));
  }

  public static FileMetadata of(ObjectInfo object) {
    Map<String, String> metadata = object.metadata();
    String type = metadata.get(TYPE);
    if (type != null && !type.equals(LINK)) {
      throw Failure.failed("its " + TYPE + " '" + type + "' is unknown to this version");
    }
    Optional<String> mode = Optional.ofNullable(metadata.get(MODE));
    if (mode.isPresent() && !mode.get().matches("[0-7]{3,4}")) {
      throw Failure.failed("its " + MODE + " '" + mode.get() + "' is not an octal mode like 0644");
    }
    return new FileMetadata(
        type != null, mode.map(it -> Integer.parseInt(it, 8)), timeOf(metadata.get(MTIME)));
  }

  /** Adds the mode and time of a regular file, except where the options have their own. */
  public static PutOptions addTo(PutOptions options, Path source) throws IOException {
    if (!Files.isRegularFile(source)) {
      return options;
    }
    // Both reads follow links, as the upload does. The file behind /dev/stdin may have no name.
    int mode = (Integer) Files.getAttribute(source, "unix:mode") & 07777;
    Instant modified = FileStatus.modifiedOf(source);
    return new FileMetadata(false, Optional.of(mode), Optional.of(modified)).addTo(options);
  }

  /** Adds this metadata to the options, whose own fields take precedence. */
  public PutOptions addTo(PutOptions options) {
    Map<String, String> metadata = toMap();
    metadata.putAll(options.metadata());
    return new PutOptions(options.contentType(), metadata, options.ifMatch(), options.onlyIfNew());
  }

  public Map<String, String> toMap() {
    Map<String, String> metadata = new HashMap<>();
    if (isLink) {
      metadata.put(TYPE, LINK);
    }
    mode.ifPresent(it -> metadata.put(MODE, "%04o".formatted(it)));
    modified.ifPresent(it -> metadata.put(MTIME, it.toString()));
    return metadata;
  }

  /** Keeps only the mode, since a range is as private as the object but is not the stored file. */
  public FileMetadata forRange() {
    return new FileMetadata(false, fileMode(Optional.empty()), Optional.empty());
  }

  public boolean hasSetuidOrSetgid() {
    return !isLink && (mode.orElse(0) & SETUID_AND_SETGID) != 0;
  }

  /**
   * Returns the mode for a downloaded file, or empty if the umask is to decide. It is never setuid
   * or setgid: owners are not stored, so whoever writes to the bucket would get the downloader's
   * rights.
   *
   * @param present the mode of the file that is replaced
   */
  public Optional<Integer> fileMode(Optional<Integer> present) {
    // An object with a time but no mode came from a file that may have been private.
    return mode.or(() -> present)
        .or(() -> modified.map(_ -> OWNER_ONLY))
        .map(it -> it & ~SETUID_AND_SETGID);
  }

  private static Optional<Instant> timeOf(@Nullable String text) {
    try {
      return Optional.ofNullable(text).map(Instant::parse);
    } catch (DateTimeException e) {
      return Optional.empty();
    }
  }
}
