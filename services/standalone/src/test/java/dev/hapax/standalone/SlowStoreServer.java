package dev.hapax.standalone;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.host.Jvm;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.util.Arrays;
import picocli.CommandLine;

/** Takes the arguments of {@code hapax serve}, and serves a blob store whose reads are slow. */
public final class SlowStoreServer {
  private SlowStoreServer() {}

  public static void main(String[] arguments) {
    Jvm.prepare();
    var serve = new ServeCommand(folder -> slowed(new FileBlobStore(folder)));
    System.exit(new CommandLine(serve).execute(Arrays.copyOfRange(arguments, 1, arguments.length)));
  }

  private static BlobStore slowed(BlobStore store) {
    InvocationHandler slow =
        (_, method, arguments) -> {
          Thread.sleep(method.getName().equals("read") ? 50 : 0);
          try {
            return method.invoke(store, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (BlobStore)
        Proxy.newProxyInstance(
            BlobStore.class.getClassLoader(), new Class<?>[] {BlobStore.class}, slow);
  }
}
