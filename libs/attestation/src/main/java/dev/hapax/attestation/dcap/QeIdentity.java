package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Intel's description of its quoting enclave. A PCK will sign the report of other enclaves too. */
record QeIdentity(
    Masked miscSelect, Masked attributes, ByteString mrSigner, int productId, List<Level> levels) {
  record Level(int svn, Assessment assessment) {}

  /** Value and mask are in the byte order of a report. */
  record Masked(ByteString value, ByteString mask) {
    static Masked of(JsonObject json, String name, int length) {
      return new Masked(json.hex(name, length), json.hex(name + "Mask", length));
    }

    boolean matches(ByteString actual) {
      return IntStream.range(0, value.size())
          .allMatch(i -> (actual.byteAt(i) & mask.byteAt(i)) == value.byteAt(i));
    }
  }

  static QeIdentity of(JsonObject json) {
    return new QeIdentity(
        Masked.of(json, "miscselect", 4),
        Masked.of(json, "attributes", 16),
        json.hex("mrsigner", 32),
        json.natural("isvprodid"),
        json.list("tcbLevels", JsonObject.class).stream()
            .map(level -> new Level(level.object("tcb").natural("isvsvn"), Assessment.of(level)))
            .toList());
  }

  /** Returns the assessment of the highest level that the quoting enclave has reached. */
  Assessment assess(Report report) {
    Refusal.forbidUnless(mrSigner.equals(report.mrSigner()), mismatch("MRSIGNER"));
    Refusal.forbidUnless(productId == report.productId(), mismatch("product id"));
    Refusal.forbidUnless(miscSelect.matches(report.miscSelect()), mismatch("MISCSELECT"));
    Refusal.forbidUnless(attributes.matches(report.attributes()), mismatch("attributes"));
    return levels.stream()
        .filter(level -> report.svn() >= level.svn())
        .max(Comparator.comparingInt(Level::svn))
        .orElseThrow(() ->
            InputChecks.forbidden("the quoting enclave is below every level in the QE identity"))
        .assessment();
  }

  private static String mismatch(String field) {
    return "the quoting enclave differs from the QE identity in its " + field;
  }
}
