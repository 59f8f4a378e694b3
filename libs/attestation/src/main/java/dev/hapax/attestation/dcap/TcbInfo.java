package dev.hapax.attestation.dcap;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Refusal;
import java.util.Comparator;
import java.util.List;

/** Intel's list of the TCB levels of one model of platform. */
record TcbInfo(ByteString fmspc, ByteString pceId, List<Level> levels) {
  record Level(PlatformTcb tcb, Assessment assessment) {}

  static TcbInfo of(JsonObject json) {
    // Type 0 compares SVNs component by component; Intel defines no other.
    Refusal.require(
        json.natural("tcbType") == 0,
        "the TCB info has the unknown tcbType " + json.natural("tcbType"));
    return new TcbInfo(
        json.hex("fmspc", PlatformModel.FMSPC_BYTES),
        json.hex("pceId", SgxExtension.PCE_ID_BYTES),
        json.list("tcbLevels", JsonObject.class).stream().map(TcbInfo::level).toList());
  }

  private static Level level(JsonObject level) {
    JsonObject tcb = level.object("tcb");
    List<Integer> components =
        tcb.list("sgxtcbcomponents", JsonObject.class).stream()
            .map(each -> each.natural("svn"))
            .toList();
    Refusal.require(
        components.size() == PlatformTcb.COMPONENTS,
        "a level in the TCB info does not have 16 components");
    return new Level(new PlatformTcb(components, tcb.natural("pcesvn")), Assessment.of(level));
  }

  /** Returns the assessment of the highest level that the platform has reached. */
  Assessment assess(SgxExtension platform) {
    Refusal.forbidUnless(
        fmspc.equals(platform.fmspc()),
        "the TCB info is for FMSPC " + Bytes.hex(fmspc) + ", not " + Bytes.hex(platform.fmspc()));
    Refusal.forbidUnless(pceId.equals(platform.pceId()), "the TCB info is for another PCE id");
    return levels.stream()
        .filter(level -> platform.tcb().reaches(level.tcb()))
        .max(Comparator.comparing(Level::tcb, PlatformTcb.RANK))
        .orElseThrow(
            () -> InputChecks.forbidden("the platform is below every level in the TCB info"))
        .assessment();
  }
}
