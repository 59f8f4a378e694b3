package dev.hapax.blobstore;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.nio.file.DirectoryIteratorException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;

/**
 * One page of the files below a folder. Its memory is bounded by the page's size, not the folder's.
 */
final class FolderListing {
  private final String after;
  private final int limit;
  private final Predicate<String> isName;
  private final List<BlobStore.Listed> page = new ArrayList<>();

  FolderListing(String after, int limit, Predicate<String> isName) {
    this.after = after;
    this.limit = limit;
    this.isName = isName;
  }

  List<BlobStore.Listed> of(Path folder, String name) throws IOException {
    // A folder may turn out to be empty, so one round of children need not fill the page.
    for (String past = ""; page.size() < limit; ) {
      NavigableMap<String, Child> children = firstChildren(folder, name, past);
      for (Map.Entry<String, Child> child : children.entrySet()) {
        if (page.size() < limit) {
          add(child.getKey(), child.getValue());
        }
      }
      if (children.size() < limit) {
        break;
      }
      past = children.lastKey();
    }
    return page;
  }

  private record Child(Path path, BasicFileAttributes attributes) {}

  private void add(String key, Child child) throws IOException {
    if (child.attributes().isDirectory()) {
      of(child.path(), key.substring(0, key.length() - 1));
    } else {
      page.add(new BlobStore.Listed(key, child.attributes().size()));
    }
  }

  /** A folder's key ends in a slash, so that it sorts where its blobs do. */
  private NavigableMap<String, Child> firstChildren(Path folder, String folderName, String past)
      throws IOException {
    TreeMap<String, Child> first = new TreeMap<>();
    try (DirectoryStream<Path> children = Files.newDirectoryStream(folder)) {
      for (Path child : children) {
        String name = folderName + "/" + child.getFileName();
        boolean tooEarly = (name + "0").compareTo(after) <= 0;
        boolean tooLate = first.size() == limit && name.compareTo(first.lastKey()) > 0;
        if (!tooEarly && !tooLate && isName.test(name)) {
          consider(first, name, child, past);
        }
      }
    } catch (NoSuchFileException gone) {
      // The folder was emptied and removed meanwhile, or never made.
    } catch (DirectoryIteratorException e) {
      throw requireNonNull(e.getCause());
    }
    return first;
  }

  private void consider(NavigableMap<String, Child> first, String name, Path path, String past)
      throws IOException {
    BasicFileAttributes attributes;
    try {
      attributes = Files.readAttributes(path, BasicFileAttributes.class);
    } catch (NoSuchFileException gone) {
      return;
    }
    String key = attributes.isDirectory() ? name + "/" : name;
    if (key.compareTo(past) > 0 && (attributes.isDirectory() || key.compareTo(after) > 0)) {
      first.put(key, new Child(path, attributes));
      if (first.size() > limit) {
        first.pollLastEntry();
      }
    }
  }
}
