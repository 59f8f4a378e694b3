import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Fails unless a release's SBOM lists exactly its jars, by their SHA-256. */
class SbomCoverage {
  /** Merged from other jars, so no component itself. Each of its files must come from one. */
  private static final String MERGED = "libexec/lib/hapax-enclave-image.jar";

  public static void main(String[] args) throws Exception {
    Path release = Path.of(args[0]);
    Map<String, String> listed = componentsByHash(release.resolve("sbom.cdx.json"));
    Set<String> absent = new TreeSet<>(listed.values());
    Set<String> unexplained = new TreeSet<>(filesIn(release.resolve(MERGED)));
    Set<String> problems = new TreeSet<>();
    for (Path jar : jarsOfCode(release)) {
      String component = listed.get(sha256(jar));
      if (component != null) {
        absent.remove(component);
        filesIn(jar).forEach(unexplained::remove);
      } else if (!jar.endsWith(MERGED)) {
        problems.add("the SBOM lacks " + release.relativize(jar));
      }
    }
    absent.forEach(component -> problems.add("the release lacks " + component));
    unexplained.stream()
        .limit(10)
        .forEach(file -> problems.add("no component has the enclave's " + file));
    problems.forEach(System.err::println);
    System.exit(problems.isEmpty() ? 0 : 1);
  }

  private static Map<String, String> componentsByHash(Path sbom) {
    Map<String, String> components = new HashMap<>();
    for (JsonNode component : new JsonMapper().readTree(sbom).required("components")) {
      for (JsonNode hash : component.path("hashes")) {
        if (hash.required("alg").asString().equals("SHA-256")) {
          components.put(
              hash.required("content").asString(), component.required("purl").asString());
        }
      }
    }
    return components;
  }

  private static List<Path> jarsOfCode(Path release) throws IOException {
    try (Stream<Path> files = Files.walk(release)) {
      return files.filter(file -> file.toString().matches(".*(?<!-sources)\\.jar")).toList();
    }
  }

  private static List<String> filesIn(Path jar) throws IOException {
    try (var zip = new ZipFile(jar.toFile())) {
      return zip.stream().filter(entry -> !entry.isDirectory()).map(ZipEntry::getName).toList();
    }
  }

  private static String sha256(Path file) throws IOException, NoSuchAlgorithmException {
    return HexFormat.of()
        .formatHex(MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file)));
  }
}
