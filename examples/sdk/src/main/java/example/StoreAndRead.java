package example;

import dev.hapax.sdk.ClientSettings;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.HapaxException;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import dev.hapax.sdk.PutOptions;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Stores a file in a sealed bucket, and reads it back into a new one. */
public final class StoreAndRead {
  private static final String BUCKET = "example";

  private StoreAndRead() {}

  public static void main(String[] arguments) {
    if (arguments.length != 2) {
      System.err.println("Usage: java -jar store-and-read.jar FILE COPY");
      System.exit(2);
    }
    try {
      storeAndRead(Path.of(arguments[0]), Path.of(arguments[1]));
    } catch (HapaxException | IOException e) {
      System.err.println(e);
      System.exit(1);
    }
  }

  private static void storeAndRead(Path file, Path copy) throws IOException {
    // HAPAX_URL and HAPAX_TOKEN, or the profile that `hapax profile save` wrote.
    // The bucket is sealed, so the profile needs a key from `hapax key new FILE`.
    try (var hapax = new HapaxClient(ClientSettings.fromEnvironment())) {
      hapax.createBucket(BUCKET);
      String key = file.getFileName().toString();
      ObjectInfo stored = hapax.putFile(BUCKET, key, file, PutOptions.NONE);
      System.out.println("Stored " + stored.size() + " bytes as " + BUCKET + "/" + key);
      try (ObjectStream object = hapax.get(BUCKET, key)) {
        System.out.println("Read " + Files.copy(object, copy) + " bytes into " + copy);
      }
    }
  }
}
