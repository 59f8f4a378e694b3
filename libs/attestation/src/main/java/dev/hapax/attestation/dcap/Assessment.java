package dev.hapax.attestation.dcap;

import java.util.List;
import java.util.stream.Stream;

/** What Intel says of one TCB level. */
record Assessment(TcbStatus status, List<String> advisoryIds) {
  static Assessment of(JsonObject level) {
    return new Assessment(
        TcbStatus.named(level.string("tcbStatus")),
        level.has("advisoryIDs") ? level.list("advisoryIDs", String.class) : List.of());
  }

  Assessment withQuotingEnclave(Assessment quotingEnclave) {
    return new Assessment(
        status.withQuotingEnclave(quotingEnclave.status),
        Stream.concat(advisoryIds.stream(), quotingEnclave.advisoryIds.stream())
            .distinct()
            .sorted()
            .toList());
  }
}
