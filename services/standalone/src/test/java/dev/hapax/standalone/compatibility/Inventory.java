package dev.hapax.standalone.compatibility;

import static dev.hapax.standalone.compatibility.Site.DEFAULT;
import static dev.hapax.standalone.compatibility.Site.sha256;
import static org.assertj.core.api.Assertions.fail;

import dev.hapax.mount.folder.BackingFolder;
import dev.hapax.mount.folder.Decryption;
import dev.hapax.protocol.Limits;
import dev.hapax.sdk.BucketInfo;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.Disk;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.ObjectInfo;
import dev.hapax.sdk.ObjectStream;
import dev.hapax.sdk.UploadInfo;
import dev.hapax.sdk.VolumeInfo;
import dev.hapax.standalone.fixture.Client;
import dev.hapax.standalone.fixture.Folders;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.Tenant;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * All that a site's clients can read, as one line for each fact. A frozen version holds its own, so
 * that it can be checked whatever its samples were. Lines may be added here, and never reworded.
 */
final class Inventory {
  /**
   * Reading moves the meters, and a volume's time, since opening takes it over. The clock ends the
   * epochs of one zone.
   */
  private static final Pattern MOVING =
      Pattern.compile(
          ".*/(byteHours|requests|bytesIn|bytesOut)|.*/volumes/.*/modified|.*/zones/epoch/shards/.*");

  private static final Pattern XML_LEAF = Pattern.compile("<(\\w+)>([^<]+)</");
  private static final Set<String> S3_HEADERS =
      Set.of("etag", "content-type", "cache-control", "last-modified");

  private final SortedSet<String> lines = new TreeSet<>();
  private final Site site;

  private Inventory(Site site) {
    this.site = site;
  }

  static SortedSet<String> of(Site site) throws IOException {
    var inventory = new Inventory(site);
    inventory.addOperatorsView();
    for (String name : site.names("access")) {
      if (site.profiles().contains(name)) {
        inventory.addTenant(name);
      } else {
        inventory.addLimitedKey(name);
      }
    }
    for (String mount : site.names("mounts")) {
      inventory.addMount(mount);
    }
    return inventory.lines;
  }

  private void addOperatorsView() {
    Client admin = site.server().admin();
    JsonNode tenants = admin.call("GET", "/v1/admin/tenants").expect(200).json();
    addJson("admin ", tenants);
    for (String zone : new TreeSet<>(tenants.findValuesAsString("zone"))) {
      addAnswer("admin", admin, "/v1/admin/zones/" + zone);
    }
  }

  private void addTenant(String profile) throws IOException {
    S3 s3 = site.access(profile);
    for (String route : List.of("/v1/buckets", "/v1/keys", "/v1/usage", "/v1/volumes")) {
      addAnswer(profile, s3.rest(), route);
    }
    try (HapaxClient client = site.client(profile)) {
      add(profile + " cluster", client.attest().clusterId());
      for (BucketInfo bucket : client.buckets()) {
        addBucket(profile + " " + bucket.name(), client, bucket.name());
        if (bucket.mode() == BucketMode.GATEWAY) {
          addS3Bucket(profile + " S3", s3, "/" + bucket.name());
        }
      }
      for (VolumeInfo volume : client.volumes().list()) {
        try (Disk disk = client.volumes().open(volume.name(), 8 << 20, Duration.ofMinutes(1))) {
          ByteBuffer blocks = ByteBuffer.allocate(Math.toIntExact(disk.size()));
          disk.read(0, blocks);
          add(profile + " volume " + volume.name(), sha256(blocks.array()));
        }
      }
    }
  }

  private void addBucket(String where, HapaxClient client, String bucket) throws IOException {
    for (ObjectInfo listed : client.listAll(bucket, "").toList()) {
      String object = where + "/" + listed.key();
      add(object, listed.size() + " bytes, " + listed.etag() + ", " + listed.modified());
      if (!listed.key().equals(Site.CUSTOMER_KEYED)) {
        try (ObjectStream content = client.get(bucket, listed.key())) {
          add(object + " content", sha256(content.readAllBytes()));
          add(object + " type", content.info().contentType());
          content.info().metadata().forEach((name, value) -> add(object + " meta " + name, value));
        }
      }
    }
    if (!client.list(bucket, Limits.BACKUP_PREFIX, "/", "").prefixes().isEmpty()) {
      BackupContents.of(client.backups(bucket)).forEach(line -> add(where + " backup", line));
    }
    for (UploadInfo upload : client.uploads().list(bucket, "").toList()) {
      client
          .uploads()
          .parts(bucket, upload.id())
          .forEach(it -> add(where + "/uploads/" + upload.key() + "/" + it.number(), it.etag()));
    }
  }

  private void addS3Bucket(String who, S3 s3, String bucket) {
    for (String setting : List.of("versioning", "object-lock", "lifecycle", "cors", "tagging")) {
      addXml(who + " " + bucket + "?" + setting, s3.send("GET", bucket + "?" + setting, ""));
    }
    Reply listing = s3.send("GET", bucket + "?versions", "");
    List<String> keys = S3.texts(listing, "Key");
    List<String> ids = S3.texts(listing, "VersionId");
    List<String> latest = S3.texts(listing, "IsLatest");
    for (int i = 0; i < keys.size(); i++) {
      String path = bucket + Tenant.path(keys.get(i)).substring(Tenant.OBJECTS.length());
      String version = "versionId=" + ids.get(i);
      add(who + " " + path + "?" + version + " latest", latest.get(i));
      addVersion(who + " " + path + "?" + version, s3, path, version);
    }
  }

  private void addVersion(String where, S3 s3, String path, String version) {
    String[] key = path.endsWith(Site.CUSTOMER_KEYED) ? Site.customerKey() : new String[0];
    Reply read =
        s3.send("GET", path + "?" + version, "", S3.with(key, "x-amz-checksum-mode", "ENABLED"));
    add(where + " status", read.status());
    if (read.status() != 200) {
      return;
    }
    add(where + " content", sha256(read.body()));
    read.headers().keySet().stream()
        .map(name -> name.toLowerCase(Locale.ROOT))
        .filter(it -> S3_HEADERS.contains(it) || it.matches("x-amz-(meta|checksum|object-lock).*"))
        .forEach(name -> add(where + " " + name, read.header(name)));
    if (!read.header("x-amz-tagging-count").isEmpty()) {
      addXml(where + " tags", s3.send("GET", path + "?tagging&" + version, ""));
    }
    if (!(read.header("x-amz-object-lock-mode") + read.header("x-amz-object-lock-legal-hold"))
        .isEmpty()) {
      add(where + " delete", s3.send("DELETE", path + "?" + version, "").status());
    }
  }

  /** None of them may write. */
  private void addLimitedKey(String name) throws IOException {
    S3 limited = site.access(name);
    for (String key : site.access(DEFAULT).rest().keys("")) {
      add(name + " reads " + key, limited.rest().head(key).status());
    }
    add(name + " lists over S3", limited.send("GET", "/files?prefix=shared", "").status());
    add(name + " writes", limited.rest().put("shared/refused", "x").status());
  }

  private void addMount(String name) throws IOException {
    Path plain = Files.createTempDirectory(site.home(), "plain");
    try (BackingFolder folder =
        BackingFolder.open(
            site.home().resolve("mounts/" + name),
            site.mountKeys().outer(site.outerKeyOf(name)),
            /* changes= */ false)) {
      add(
          "mount " + name + " shares the tenant's blocks",
          folder.encryptsWith(site.mountKeys().inner("tenant")));
      Decryption.run(folder, plain, /* checksData= */ true, problem -> fail(problem));
    }
    try (Stream<Path> paths = Files.walk(plain)) {
      for (Path path : paths.toList()) {
        String where = "mount " + name + "/" + plain.relativize(path);
        if (Files.isSymbolicLink(path)) {
          add(where + " link", Files.readSymbolicLink(path));
        } else if (Files.isRegularFile(path)) {
          add(where + " content", sha256(Files.readAllBytes(path)));
        }
      }
    }
    Folders.delete(plain);
  }

  private void addAnswer(String who, Client client, String route) {
    addJson(who + " " + route, client.call("GET", route).expect(200).json());
  }

  /** An array's members go by their names, where they have any. */
  private void addJson(String where, JsonNode node) {
    if (node.isObject()) {
      node.forEachEntry((name, it) -> addJson(where + "/" + name, it));
    } else if (node.isArray()) {
      for (int i = 0; i < node.size(); i++) {
        JsonNode member = node.get(i);
        String name = member.path("name").asString(member.path("accessKeyId").asString(""));
        addJson(where + "/" + (name.isEmpty() ? Integer.toString(i) : name), member);
      }
    } else if (!MOVING.matcher(where).matches()) {
      add(where, node);
    }
  }

  private void addXml(String where, Reply reply) {
    add(where + " status", reply.status());
    if (reply.status() == 200) {
      XML_LEAF
          .matcher(reply.text())
          .results()
          .forEach(it -> add(where + " " + it.group(1), it.group(2)));
    }
  }

  private void add(String what, Object value) {
    lines.add(what + " = " + value);
  }
}
