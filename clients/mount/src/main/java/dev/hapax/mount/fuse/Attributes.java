package dev.hapax.mount.fuse;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.Map;
import org.cryptomator.jfuse.api.Stat;

/** What the backing folder says of an entry, read in one call. A link is not followed. */
record Attributes(Map<String, Object> byName) {
  static Attributes of(Path backing) throws IOException {
    return new Attributes(
        Files.readAttributes(
            backing,
            "unix:mode,ino,nlink,uid,gid,size,lastAccessTime,lastModifiedTime,ctime,fileKey,isSymbolicLink",
            LinkOption.NOFOLLOW_LINKS));
  }

  /** As {@link OpenFiles} tells files apart. */
  Object inode() {
    return get("fileKey");
  }

  boolean isLink() {
    return (Boolean) get("isSymbolicLink");
  }

  /** Of what is stored, and not of the plain content. */
  long size() {
    return number("size").longValue();
  }

  void fill(Stat stat) {
    stat.setMode(number("mode").intValue());
    stat.setNLink((short) Math.min(Short.MAX_VALUE, number("nlink").intValue()));
    stat.setUid(number("uid").intValue());
    stat.setGid(number("gid").intValue());
    stat.setSize(size());
    stat.aTime().set(time("lastAccessTime"));
    stat.mTime().set(time("lastModifiedTime"));
    stat.cTime().set(time("ctime"));
    JfuseGaps.setInodeAndBlocks(stat, number("ino").longValue(), Math.max(1, size()));
  }

  private Number number(String name) {
    return (Number) get(name);
  }

  private Instant time(String name) {
    return ((FileTime) get(name)).toInstant();
  }

  private Object get(String name) {
    return requireNonNull(byName.get(name));
  }
}
