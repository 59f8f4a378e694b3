package dev.hapax.standalone.api;

import static dev.hapax.standalone.fixture.Content.KIB;
import static dev.hapax.standalone.fixture.Content.MIB;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.hapax.standalone.fixture.Admin;
import dev.hapax.standalone.fixture.Concurrently;
import dev.hapax.standalone.fixture.Content;
import dev.hapax.standalone.fixture.Reply;
import dev.hapax.standalone.fixture.SharedServer;
import dev.hapax.standalone.fixture.Tenant;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import tools.jackson.databind.JsonNode;

@Tag("contract")
@ExtendWith(SharedServer.class)
class MultipartIT {
  private static final String UPLOADS = Tenant.BUCKET + "/uploads";

  @Test
  void theListedPartsOfAnySizeBecomeTheObjectAndNoChunkMoves(Admin admin, Tenant tenant) {
    List<byte[]> parts =
        Stream.of(5 * MIB, 0, 1, 100 * KIB).map(size -> Content.random(size, size)).toList();
    String upload =
        tenant.beginUpload("{'key':'é','contentType':'text/x-a','metadata':{'Colour':'red'}}");
    tenant.putPart(upload, 1, new byte[7]).expect(201);
    tenant.putPart(upload, 2, new byte[7]).expect(201);
    List<Reply> replies =
        Concurrently.run(4, i -> tenant.putPart(upload, 1 + 3333 * i, parts.get(i)));
    tenant.get("é").expect(404);

    long before = admin.settledBytes();
    tenant.complete(upload, replies).expect(201);
    assertThat(admin.settledBytes() - before).isLessThan(16 * KIB);
    byte[] whole = Content.joined(parts.toArray(byte[][]::new));
    Reply read = tenant.get("é").expect(200).expectBody(whole);
    assertThat(List.of(read.header("Content-Type"), read.header("X-Hapax-Meta-Colour")))
        .containsExactly("text/x-a", "red");
    tenant
        .get("é", "Range", "bytes=5242879-5242881")
        .expect(206)
        .expectBody(Arrays.copyOfRange(whole, 5 * MIB - 1, 5 * MIB + 2));
    assertThat(Stream.of("logicalBytes", "uploads", "uploadBytes").map(tenant::usage))
        .containsExactly((long) whole.length, 0L, 0L);
    tenant.complete(upload, replies).expectProblem(404, "no-such-upload", "");
  }

  @Test
  void hundredsOfPartsAreListedInPagesAndJoined(Tenant tenant) {
    String upload = tenant.beginUpload("{'key':'key'}");
    List<Reply> parts =
        Concurrently.run(
                9,
                group ->
                    IntStream.range(50 * group, 50 * group + 50)
                        .mapToObj(i -> tenant.putPart(upload, i + 1, new byte[] {(byte) i}))
                        .toList())
            .stream()
            .flatMap(List::stream)
            .toList();
    JsonNode page = tenant.call("GET", upload + "?after=440&limit=3").expect(200).json();
    assertThat(page.required("parts").valueStream().map(it -> it.required("number").intValue()))
        .containsExactly(441, 442, 443);
    assertThat(page.required("next").intValue()).isEqualTo(443);
    tenant.complete(upload, parts).expect(201);
    tenant.assertHolds(
        "key",
        Content.joined(
            IntStream.range(0, 450).mapToObj(i -> new byte[] {(byte) i}).toArray(byte[][]::new)));
  }

  @Test
  void aCompletionThatIsRefusedLeavesTheUploadAsItWas(Admin admin, Tenant tenant) {
    tenant.put("key", "old").expect(201);
    String upload = tenant.beginUpload("{'key':'key'}");
    Reply replaced = tenant.putPart(upload, 1, new byte[1]);
    Reply first = tenant.putPart(upload, 1, "he".getBytes(UTF_8)).expect(200);
    Reply second = tenant.putPart(upload, 2, "llo".getBytes(UTF_8));

    tenant.complete(upload, List.of(replaced, second)).expectProblem(400, "invalid", "part 1");
    tenant.complete(upload, List.of(second, first)).expectProblem(400, "invalid", "rising order");
    tenant.complete(upload, List.of()).expectProblem(400, "invalid", "at least one");
    tenant.complete(upload, List.of(first, second), "If-None-Match", "*").expect(412);
    tenant
        .call("POST", upload + "/complete", "{'parts':[{'number':1}]}")
        .expectProblem(400, "invalid", "etag");
    tenant.putPart(upload, 0, new byte[1]).expectProblem(400, "invalid", "numbered from 1");
    tenant.putPart(upload, 10_001, new byte[1]).expectProblem(400, "invalid", "10000");
    tenant
        .call("POST", UPLOADS, "{'key':'k','metadata':{'a':'b\\r\\nSet-Cookie: c'}}")
        .expectProblem(400, "invalid", "control character");
    admin.newTenant().complete(upload, List.of(first, second)).expect(404);
    tenant.assertHolds("key", "old");
    tenant.complete(upload, List.of(first, second)).expect(200);
    tenant.assertHolds("key", "hello");
  }

  @Test
  void partsCountAgainstTheQuotaUntilTheirUploadOrBucketGoes(Admin admin) {
    Tenant tenant = admin.newTenantWithQuota(10);
    String one = tenant.beginUpload("{'key':'a/1'}");
    String other = tenant.beginUpload("{'key':'b/1'}");
    tenant.putPart(one, 1, new byte[6]).expect(201);
    tenant.putPart(other, 1, new byte[6]).expectProblem(403, "quota-exceeded", "");
    assertThat(
            tenant
                .call("GET", UPLOADS + "?prefix=a/")
                .json()
                .required("uploads")
                .valueStream()
                .map(it -> it.required("size").intValue()))
        .containsExactly(6);
    String next = tenant.call("GET", UPLOADS + "?limit=1").json().required("next").stringValue();
    assertThat(tenant.call("GET", UPLOADS + "?after=" + next).json().required("uploads"))
        .hasSize(1);

    tenant.call("DELETE", one).expect(204);
    tenant.complete(other, List.of(tenant.putPart(other, 1, new byte[10]))).expect(201);
    tenant.delete("b/1").expect(204);
    tenant.putPart(tenant.beginUpload("{'key':'c'}"), 1, new byte[10]).expect(201);
    tenant.call("DELETE", Tenant.BUCKET).expect(204);
    assertThat(Stream.of("uploads", "uploadBytes").map(tenant::usage)).containsOnly(0L);
  }
}
