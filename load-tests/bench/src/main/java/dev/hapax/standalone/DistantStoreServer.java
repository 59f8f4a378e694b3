package dev.hapax.standalone;

import dev.hapax.blobstore.BlobStore;
import dev.hapax.blobstore.FileBlobStore;
import dev.hapax.host.Jvm;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import picocli.CommandLine;

/**
 * {@code hapax serve}, with a blob store that answers late while a file exists. The arguments are
 * the delay in milliseconds, that file, and the flags of {@code serve}.
 */
public final class DistantStoreServer {
  private DistantStoreServer() {}

  public static void main(String[] arguments) {
    Jvm.prepare();
    Duration delay = Duration.ofMillis(Long.parseLong(arguments[0]));
    Path whileExists = Path.of(arguments[1]);
    var serve = new ServeCommand(folder -> delayed(new FileBlobStore(folder), delay, whileExists));
    System.exit(new CommandLine(serve).execute(Arrays.copyOfRange(arguments, 2, arguments.length)));
  }

  private static BlobStore delayed(BlobStore store, Duration delay, Path whileExists) {
    InvocationHandler late =
        (_, method, arguments) -> {
          if (Files.exists(whileExists)) {
            Thread.sleep(delay);
          }
          try {
            return method.invoke(store, arguments);
          } catch (InvocationTargetException e) {
            throw e.getCause();
          }
        };
    return (BlobStore)
        Proxy.newProxyInstance(
            BlobStore.class.getClassLoader(), new Class<?>[] {BlobStore.class}, late);
  }
}
