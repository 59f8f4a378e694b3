package dev.hapax.dedup.shard;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.rig.Tap;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.Format;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.RetagResult;
import dev.hapax.protocol.keys.Role;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** What a shard's host gets to see of its enclave's work. */
final class HostView implements Tap {
  final List<Lookup> lookups = new ArrayList<>();

  /** The tags that came out of each batch. */
  final List<List<ByteString>> retagged = new ArrayList<>();

  @Override
  public byte[] pass(Role role, Enclave enclave, byte[] request) {
    byte[] reply = enclave.call(request);
    if (Format.ENCLAVE_RESULT.isKindOf(Bytes.wrap(reply))) {
      int call = request[Format.HEADER_BYTES];
      if (call == Calls.BEGIN_LOOKUP.number()) {
        Lookup lookup = Format.ENCLAVE_RESULT.decode(reply, Lookup.parser());
        if (!lookup.getCountersNeeded()) {
          lookups.add(lookup);
        }
      } else if (call == Calls.RETAG.number()) {
        retagged.add(
            Format.ENCLAVE_RESULT.decode(reply, RetagResult.parser()).getEntriesList().stream()
                .map(LookupResult.Entry::getTag)
                .toList());
      }
    }
    return reply;
  }

  Set<ByteString> tagsLookedUp() {
    return lookups.stream().flatMap(it -> it.getTagsList().stream()).collect(Collectors.toSet());
  }
}
