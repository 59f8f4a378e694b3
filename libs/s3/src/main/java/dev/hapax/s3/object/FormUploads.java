package dev.hapax.s3.object;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.hapax.http.Exchange;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.object.Tags;
import dev.hapax.s3.auth.Signatures;
import dev.hapax.s3.body.Form;
import dev.hapax.s3.body.Payload;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Store;
import dev.hapax.s3.store.Write;
import dev.hapax.s3.wire.Fields;
import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Texts;
import dev.hapax.s3.wire.Unsupported;
import dev.hapax.s3.wire.XmlIn;
import dev.hapax.s3.wire.XmlOut;
import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;

/** PostObject: an upload from a browser's form, under a policy that the key's holder has signed. */
public final class FormUploads {
  /** Each holds its fields in memory before anyone is known. */
  private static final int MAX_FORMS = 256;

  private final Semaphore places = new Semaphore(MAX_FORMS);
  private final Signatures signatures;
  private final Clock clock;

  public FormUploads(Signatures signatures, Clock clock) {
    this.signatures = signatures;
    this.clock = clock;
  }

  public static boolean isOne(S3Request request) {
    return request.method().equals("POST")
        && !request.bucket().isEmpty()
        && request.key().isEmpty()
        && request.parameters().isEmpty();
  }

  /** The callback hears whose form it is, as soon as that is known. */
  public void post(S3Request request, Consumer<Store> onSigned) {
    if (!places.tryAcquire()) {
      throw S3Error.slowDown("too many forms are being read");
    }
    try {
      store(request, onSigned);
    } finally {
      places.release();
    }
  }

  private void store(S3Request request, Consumer<Store> onSigned) {
    var form = new Form(request.get("content-type").orElse(""), request.exchange().body());
    Map<String, String> values = new HashMap<>(form.fields());
    Fields fields = Fields.of(values);
    Store store = signatures.ofForm(fields);
    onSigned.accept(store);
    String key = keyOf(fields, form.fileName());
    values.put("key", key);
    values.put("bucket", request.bucket());
    var policy = new FormPolicy(fields, clock);
    Unsupported.refuseIn(fields);
    Write write = ObjectHeaders.write(request.bucket(), key, fields, clock);
    Tags tags =
        fields
            .get("tagging")
            .map(xml -> TagSets.ofObject(XmlIn.parse(xml.getBytes(UTF_8), "Tagging")))
            .orElse(write.tags());
    Optional<String> redirect =
        fields
            .get("success_action_redirect")
            .or(() -> fields.get("redirect"))
            .filter(it -> it.matches("https?://[!-~]+"));
    Entry stored =
        store
            .objects()
            .put(write.withTags(tags), Payload.ofForm(policy.limited(form.file()), fields));
    ObjectHeaders.sendStored(request.exchange(), stored, write.customerKey());
    answer(request, stored, redirect, fields.get("success_action_status").orElse(""));
  }

  private static String keyOf(Fields form, String fileName) {
    String key =
        form.get("key").orElseThrow(() -> S3Error.badArgument("the form needs the field key"));
    // Before the one is put into the other, perhaps many times.
    if (key.length() > Limits.MAX_KEY_BYTES || fileName.length() > Limits.MAX_KEY_BYTES) {
      throw S3Error.keyTooLong();
    }
    return key.replace("${filename}", fileName);
  }

  private static void answer(
      S3Request request, Entry stored, Optional<String> redirect, String status) {
    Exchange exchange = request.exchange();
    String location = "/" + request.bucket() + "/" + Texts.escapePath(stored.key());
    if (redirect.isPresent()) {
      exchange.setHeader(
          "Location",
          "%s%sbucket=%s&key=%s&etag=%s"
              .formatted(
                  redirect.get(),
                  redirect.get().contains("?") ? "&" : "?",
                  request.bucket(),
                  Texts.escape(stored.key()),
                  Texts.escape(stored.etag())));
      exchange.send(303, "text/plain", new byte[0]);
      return;
    }
    exchange.setHeader("Location", location);
    switch (status) {
      case "201" ->
          new XmlOut("PostResponse")
              .add("Location", location)
              .add("Bucket", request.bucket())
              .add("Key", stored.key())
              .add("ETag", stored.etag())
              .send(exchange, 201);
      case "200" -> exchange.send(200, "text/plain", new byte[0]);
      default -> exchange.send(204);
    }
  }
}
