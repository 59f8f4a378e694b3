package dev.hapax.standalone.compatibility;

import static dev.hapax.standalone.compatibility.Site.DEFAULT;
import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static dev.hapax.standalone.fixture.Content.joined;
import static dev.hapax.standalone.fixture.Content.random;
import static dev.hapax.standalone.fixture.Content.repeating;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.mount.folder.BackingFolder;
import dev.hapax.mount.format.BackingFile;
import dev.hapax.mount.format.EncryptedFile;
import dev.hapax.mount.format.Layout;
import dev.hapax.mount.format.OuterKey;
import dev.hapax.mount.keys.KeySources;
import dev.hapax.sdk.BackupListener;
import dev.hapax.sdk.BackupOptions;
import dev.hapax.sdk.BucketMode;
import dev.hapax.sdk.ClientKeys;
import dev.hapax.sdk.Content;
import dev.hapax.sdk.CopyOptions;
import dev.hapax.sdk.Disk;
import dev.hapax.sdk.ForgetOptions;
import dev.hapax.sdk.HapaxClient;
import dev.hapax.sdk.KeepPolicy;
import dev.hapax.sdk.MultipartUpload;
import dev.hapax.sdk.OwnerClient;
import dev.hapax.sdk.PutOptions;
import dev.hapax.sdk.SnapshotFilter;
import dev.hapax.sdk.StoredPart;
import dev.hapax.sdk.Uploads;
import dev.hapax.standalone.cli.Cli;
import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.S3;
import dev.hapax.standalone.fixture.SdkSettings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/** Fills a new site with a little of every stored format. A new format belongs here too. */
final class Samples {
  private static final String FAR_OFF = "2200-01-01T00:00:00Z";
  private static final PutOptions LABELLED =
      PutOptions.NONE.withContentType("text/plain").withMetadata("colour", "red");

  /** By the name of each zone and of its tenant. Small counters keep the folder small. */
  private static final Map<String, String> POLICIES =
      Map.of(
          "epoch", "'policy':'epoch','dummyPercent':50",
          "estimated", "'policy':'estimated','threshold':2,'sketchWidth':1024",
          "epoch-exact", "'policy':'epoch-exact','tableEntries':1024,'alwaysWrite':true",
          "tuned", "'policy':'tuned','blowup':1.2,'sketchWidth':1024");

  private final Site site;
  private final Admin admin;
  private final Cli cli;
  private final List<String> hashes = new ArrayList<>();

  private Samples(Site site) throws IOException {
    this.site = site;
    admin = site.server().admin();
    cli = new Cli(site.home(), site.server(), "none");
  }

  /** Returns the hashes of what must read back. */
  static List<String> store(Site site) throws Exception {
    var samples = new Samples(site);
    samples.storeAll();
    return samples.hashes;
  }

  private void storeAll() throws Exception {
    Files.createDirectory(site.home().resolve("access"));
    Files.copy(site.home().resolve("data/tenant.env"), site.home().resolve("access/default.env"));
    cli.withKey().run(0, "profile save access/default.env");
    try (HapaxClient client = site.client(DEFAULT)) {
      for (BucketMode mode : BucketMode.values()) {
        storeObjects(client, mode);
      }
      storeBackups(client);
      storeVolumes(client);
      storeOverS3(site.access(DEFAULT));
      storeVersions(site.access(DEFAULT));
      storeLimitedKeys();
      storeZones();
      storeMounts();
      changeKeysAndShards();
      // Under the new keys, and in containers that no cycle has rewritten.
      for (BucketMode mode : BucketMode.values()) {
        put(client, bucketOf(mode), "late", text(20, 20 * KIB));
      }
    }
    // A split and a new epoch both empty the counters.
    for (String zone : POLICIES.keySet()) {
      try (HapaxClient client = site.client(zone)) {
        put(client, "files", "late", text(18, 6 * KIB));
      }
    }
    cli.run(0, "key export default.export");
  }

  private static String bucketOf(BucketMode mode) {
    return mode == BucketMode.GATEWAY ? S3.BUCKET : mode.toString();
  }

  private void storeObjects(HapaxClient client, BucketMode mode) throws IOException {
    String bucket = bucketOf(mode);
    client.createBucket(bucket, mode);
    put(client, bucket, "empty", new byte[0]);
    put(client, bucket, "shared/tiny é+%", text(1, 100));
    put(client, bucket, "small", text(2, 20 * KIB));
    put(client, bucket, "large", text(3, 280 * KIB));
    put(client, bucket, "zeros", joined(random(4, 5 * KIB), new byte[MIB], text(4, 5 * KIB)));
    client.put(bucket, "deleted", Content.ofBytes(text(5, 20 * KIB)), PutOptions.NONE);
    client.delete(bucket, "deleted");
    client.copy(bucket, "large", bucket, "copy", CopyOptions.NONE);

    Uploads uploads = client.uploads();
    MultipartUpload whole = uploads.create(bucket, "parts", LABELLED);
    uploads.complete(
        whole,
        List.of(
            uploads.putPart(whole, 1, Content.ofBytes(text(6, 10 * KIB))),
            uploads.putPart(whole, 3, Content.ofBytes(text(7, 100)))));
    expect(joined(text(6, 10 * KIB), text(7, 100)));

    // Whoever finishes it finds the same bytes in the object "small".
    MultipartUpload open = uploads.create(bucket, "unfinished", PutOptions.NONE);
    StoredPart part = uploads.putPart(open, 1, Content.ofBytes(text(2, 20 * KIB)));
    Files.writeString(
        site.home().resolve("parts.txt"),
        "%s %s %s %d %s\n".formatted(bucket, open.key(), open.id(), part.size(), part.etag()),
        StandardOpenOption.CREATE,
        StandardOpenOption.APPEND);
  }

  /** The forget leaves a rewritten pack, and the profile a pin. */
  private void storeBackups(HapaxClient client) throws IOException {
    Path folder = Files.createDirectory(site.home().resolve("backed-up"));
    BackupOptions options =
        BackupOptions.NONE.withHost("sample").withLogicalPath(Path.of("/sample"));
    client.createBucket("backups");
    Files.write(folder.resolve("kept"), text(30, 20 * KIB));
    for (int size : List.of(200 * KIB, 100)) {
      Files.write(folder.resolve("shrunk"), text(31, size));
      client.backups("backups").create(List.of(folder), options, BackupListener.NONE);
    }
    client
        .backups("backups")
        .forget(KeepPolicy.ofLast(1), SnapshotFilter.ALL, ForgetOptions.DEFAULT);
  }

  private void storeVolumes(HapaxClient client) {
    ByteBuffer image = ByteBuffer.allocate(2 * MIB);
    client.volumes().create("disk", image.capacity());
    try (Disk disk = client.volumes().open("disk", 8 * MIB, Duration.ofMinutes(1))) {
      for (int at : List.of(100, MIB)) {
        disk.write(at, ByteBuffer.wrap(text(at, 20 * KIB)));
        disk.flush();
        expect(image.put(at, text(at, 20 * KIB)).array());
        if (at < MIB) {
          client.volumes().snapshot("disk", "disk@early");
        }
      }
    }
    client.volumes().clone("disk@early", "clone");
  }

  private void storeOverS3(S3 s3) {
    byte[] noted = expect(text(8, 10 * KIB));
    s3.send(
            "PUT",
            "/files/noted",
            noted,
            "x-amz-tagging",
            "kind=sample",
            "x-amz-meta-colour",
            "blue",
            "cache-control",
            "no-store",
            "x-amz-checksum-sha256",
            S3.hash("SHA-256", noted))
        .expect(200);
    s3.send("PUT", "/files/" + Site.CUSTOMER_KEYED, expect(text(9, 10 * KIB)), Site.customerKey())
        .expect(200);

    String id = S3.texts(s3.send("POST", "/files/joined?uploads", ""), "UploadId").getFirst();
    byte[][] parts = {repeating(text(10, KIB), 5 * MIB), text(11, 100)};
    var list = new StringBuilder();
    for (int number = 1; number <= parts.length; number++) {
      String target = "/files/joined?partNumber=" + number + "&uploadId=" + id;
      String etag = s3.send("PUT", target, parts[number - 1]).expect(200).header("ETag");
      list.append(
          "<Part><PartNumber>%d</PartNumber><ETag>%s</ETag></Part>".formatted(number, etag));
    }
    s3.send("POST", "/files/joined?uploadId=" + id, xml("CompleteMultipartUpload", list.toString()))
        .expect(200);
    expect(joined(parts));

    set(
        s3,
        "/files?tagging",
        "Tagging",
        "<TagSet><Tag><Key>a</Key><Value>b</Value></Tag></TagSet>");
    set(
        s3,
        "/files?cors",
        "CORSConfiguration",
        "<CORSRule><AllowedOrigin>*</AllowedOrigin><AllowedMethod>GET</AllowedMethod></CORSRule>");
    set(
        s3,
        "/files?lifecycle",
        "LifecycleConfiguration",
        "<Rule><ID>logs</ID><Status>Enabled</Status><Filter><Prefix>logs/</Prefix></Filter>"
            + "<Expiration><Days>30</Days></Expiration></Rule>");
  }

  private void storeVersions(S3 s3) {
    s3.send("PUT", "/history", "").expect(200);
    s3.send("PUT", "/history/key", expect(text(12, 100))).expect(200);
    set(s3, "/history?versioning", "VersioningConfiguration", "<Status>Enabled</Status>");
    s3.send("PUT", "/history/key", expect(text(13, 10 * KIB))).expect(200);
    s3.send("PUT", "/history/key", expect(text(14, 100))).expect(200);
    s3.send("PUT", "/history/hidden", expect(text(15, 100))).expect(200);
    s3.send("DELETE", "/history/hidden", "").expect(204);
    set(
        s3,
        "/history?object-lock",
        "ObjectLockConfiguration",
        "<ObjectLockEnabled>Enabled</ObjectLockEnabled>");
    for (String mode : List.of("COMPLIANCE", "GOVERNANCE")) {
      String[] lock = {
        "x-amz-object-lock-mode", mode, "x-amz-object-lock-retain-until-date", FAR_OFF
      };
      s3.send("PUT", "/history/" + mode, expect(text(16, 100)), lock).expect(200);
    }
    s3.send("PUT", "/history/held", expect(text(17, 100)), "x-amz-object-lock-legal-hold", "ON")
        .expect(200);
    // Last, so that no sample has a lock that runs out.
    set(
        s3,
        "/history?object-lock",
        "ObjectLockConfiguration",
        "<ObjectLockEnabled>Enabled</ObjectLockEnabled><Rule><DefaultRetention>"
            + "<Mode>GOVERNANCE</Mode><Days>1</Days></DefaultRetention></Rule>");
  }

  private void storeLimitedKeys() throws IOException {
    var owner = site.access(DEFAULT).rest();
    String limits =
        "{'label':'reader','buckets':['files'],'prefixes':['shared'],'actions':['read'],'expires':'%s'}"
            .formatted(FAR_OFF);
    keep("reader", owner.call("POST", "/v1/keys", limits).expect(201).json());
    JsonNode revoked = owner.call("POST", "/v1/keys", "{}").expect(201).json();
    keep("revoked", revoked);
    owner.call("DELETE", "/v1/keys/" + revoked.required("accessKeyId").stringValue()).expect(204);
  }

  private void storeZones() throws Exception {
    for (var policy : POLICIES.entrySet()) {
      String name = policy.getKey();
      newTenant(name, "'compressionLevel':5,'privacy':{" + policy.getValue() + "}");
      try (HapaxClient client = site.client(name)) {
        client.createBucket("files", BucketMode.GATEWAY);
        for (int i = 0; i < 3; i++) {
          put(client, "files", "same-" + i, text(18, 6 * KIB));
        }
      }
    }

    // A private zone with proofs of ownership leaves a membership and a prover in a profile.
    var signer = new ClientKeys(site.settings(DEFAULT));
    String zone =
        newTenant(
            "member", "'crossTenantClaims':true,'memberSigner':'" + signer.zoneSigner() + "'");
    var member = new ClientKeys(SdkSettings.withKey(site.settings("member")));
    member.join(signer.admit(zone, member.id()).getBytes(UTF_8));
    try (HapaxClient client = site.client("member")) {
      client.createBucket("proved", BucketMode.CLIENT_ENCRYPTED);
      put(client, "proved", "small", text(2, 20 * KIB));
    }

    admin.call("POST", "/v1/admin/tenants", "{'name':'removed'}").expect(201);
    admin.call("DELETE", "/v1/admin/tenants/removed").expect(204);
  }

  private void storeMounts() throws IOException {
    Path key = Files.writeString(site.home().resolve("plain-names.key"), KeySources.newKeyFile());
    storeMount("plain-names", "file:" + key, new Layout(8), false);
    storeMount("hidden-names", "tenant", new Layout(Layout.MAX_RESERVED_SLOTS), true);
  }

  private void storeMount(String name, String innerKey, Layout layout, boolean hidesNames)
      throws IOException {
    Path root = Files.createDirectories(site.home().resolve("mounts/" + name));
    OuterKey outer = site.mountKeys().outer(site.outerKeyOf(name));
    BackingFolder.create(root, outer, site.mountKeys().inner(innerKey), layout, hidesNames);
    try (BackingFolder folder = BackingFolder.open(root, outer, /* changes= */ true)) {
      Files.createDirectory(folder.names().backingOf("folder"));
      Files.createSymbolicLink(
          folder.names().backingOf("link"), folder.names().backingTargetOf("folder/file"));
      Path path = Files.createFile(folder.names().backingOf("folder/file"));
      // In two segments, with a hole between, and a block that was overwritten.
      ByteBuffer image = ByteBuffer.allocate(505 * KIB);
      try (var backing = new BackingFile(path, true)) {
        var file = new EncryptedFile(backing, folder.keys(/* checksData= */ true));
        for (int at : List.of(0, 500 * KIB, 100)) {
          file.write(at, ByteBuffer.wrap(text(at, 5 * KIB)));
          file.commit();
          image.put(at, text(at, 5 * KIB));
        }
      }
      expect(image.array());
    }
  }

  private void changeKeysAndShards() throws IOException {
    admin.job("zones/default/rotate-epoch", "");
    admin.job("zones/tuned/rotate-epoch", "");
    admin.call("POST", "/v1/admin/zones/default/rotate-key").expect(200);
    admin.call("POST", "/v1/admin/tenants/default/rotate-key").expect(200);
    admin.job("rotate-root", "");
    try (var owner = new OwnerClient(SdkSettings.of(admin, site.home().resolve("owner")))) {
      owner.approve(
          Files.readAllBytes(site.server().recovery().resolve("owner.key")), "ab".repeat(32));
    }
    admin.job("split", "{'shards':2}");
    admin.collect();
    admin.job("scrub", "");
  }

  /** In a new zone of the same name, whose id it returns. */
  private String newTenant(String name, String zoneFields) throws Exception {
    JsonNode zone =
        admin
            .call("POST", "/v1/admin/zones", "{'name':'" + name + "'," + zoneFields + "}")
            .expect(201)
            .json();
    String tenant = "{'name':'" + name + "','zone':'" + name + "','quotaBytes':1000000000}";
    keep(name, admin.call("POST", "/v1/admin/tenants", tenant).expect(201).json());
    cli.run(0, "profile save --profile " + name + " data/tenant.env access/" + name + ".env");
    return zone.required("id").stringValue();
  }

  private void keep(String name, JsonNode key) throws IOException {
    Files.writeString(
        site.home().resolve("access/" + name + ".env"),
        "HAPAX_TOKEN=%s\nAWS_ACCESS_KEY_ID=%s\nAWS_SECRET_ACCESS_KEY=%s\n"
            .formatted(
                key.required("token").stringValue(),
                key.required("accessKeyId").stringValue(),
                key.required("secretAccessKey").stringValue()));
  }

  private void put(HapaxClient client, String bucket, String key, byte[] content) {
    client.put(bucket, key, Content.ofBytes(expect(content)), LABELLED);
  }

  private static void set(S3 s3, String target, String element, String content) {
    s3.send("PUT", target, xml(element, content)).expect(200);
  }

  private static String xml(String element, String content) {
    return "<" + element + ">" + content + "</" + element + ">";
  }

  private byte[] expect(byte[] content) {
    hashes.add(Site.sha256(content));
    return content;
  }

  /** Of four letters, so it compresses and still has no repeats. */
  private static byte[] text(long seed, int size) {
    byte[] bytes = random(seed, size);
    for (int i = 0; i < size; i++) {
      bytes[i] = (byte) ('a' + (bytes[i] & 3));
    }
    return bytes;
  }
}
