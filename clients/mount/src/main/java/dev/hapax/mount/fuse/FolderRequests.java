package dev.hapax.mount.fuse;

import static dev.hapax.posix.NativeLibrary.memoryAt;
import static dev.hapax.posix.NativeLibrary.stringAt;

import dev.hapax.mount.fuse.Nodes.Node;
import java.io.IOException;
import java.util.EnumSet;
import java.util.Set;

/** Routes the requests of a mounted backing folder. */
record FolderRequests(
    Nodes nodes,
    AttributeRequests attributes,
    EntryRequests entries,
    ContentRequests contents,
    ListingRequests listings)
    implements Callbacks.Handler {
  @Override
  public Set<Operation> operations() {
    return EnumSet.complementOf(EnumSet.of(Operation.GETXATTR, Operation.LISTXATTR));
  }

  @Override
  public String describe(long node) {
    return nodes.describe(node);
  }

  @Override
  public void handle(Operation operation, Request request, long id, long[] args)
      throws IOException {
    Node node = nodes.get(id);
    switch (operation) {
      case INIT, GETXATTR, LISTXATTR -> throw new IllegalStateException("it is not asked for");
      case LOOKUP -> entries.lookUp(request, node, stringAt(args[1]));
      case FORGET -> {
        request.none();
        nodes.forget(node, args[1]);
      }
      case GETATTR -> attributes.get(request, node);
      case SETATTR -> attributes.set(request, node, Stat.at(args[1]), (int) args[2]);
      case READLINK -> entries.readLink(request, node);
      case MKNOD -> entries.makeFile(request, node, stringAt(args[1]), (int) args[2]);
      case MKDIR -> entries.makeFolder(request, node, stringAt(args[1]), (int) args[2]);
      case UNLINK, RMDIR -> entries.remove(request, node, stringAt(args[1]));
      case SYMLINK -> entries.makeLink(request, node, stringAt(args[2]), stringAt(args[0]));
      case RENAME ->
          entries.rename(
              request,
              node,
              stringAt(args[1]),
              nodes.get(args[2]),
              stringAt(args[3]),
              (int) args[4]);
      case LINK -> entries.addName(request, node, nodes.get(args[1]), stringAt(args[2]));
      case OPEN -> contents.open(request, node, new FileInfo(args[1]));
      case READ -> contents.read(request, new FileInfo(args[3]), args[2], args[1]);
      case WRITE ->
          contents.write(request, new FileInfo(args[4]), args[3], memoryAt(args[1], args[2]));
      case FLUSH -> contents.flush(request, node, new FileInfo(args[1]));
      case RELEASE -> contents.release(request, node, new FileInfo(args[1]));
      case FSYNC -> contents.sync(request, node, new FileInfo(args[2]), (int) args[1] != 0);
      case OPENDIR -> listings.open(request, node, new FileInfo(args[1]));
      case READDIR -> listings.read(request, new FileInfo(args[3]), args[2], args[1]);
      case RELEASEDIR -> listings.release(request, new FileInfo(args[1]));
      case FSYNCDIR -> listings.sync(request, node);
      case STATFS -> attributes.getStatistics(request);
      case CREATE ->
          entries.create(request, node, stringAt(args[1]), (int) args[2], new FileInfo(args[3]));
      case LSEEK -> contents.seek(request, new FileInfo(args[3]), args[1], (int) args[2]);
    }
  }
}
