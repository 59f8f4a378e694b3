package dev.hapax.sdk.backup.create;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Bytes;
import dev.hapax.protocol.backup.Block;
import dev.hapax.protocol.backup.Child;
import dev.hapax.protocol.backup.Entry;
import dev.hapax.protocol.backup.Node;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class TreeBuilderTest {
  private final Map<ByteString, Node> stored = new HashMap<>();

  @Test
  void oneMoreNameInALargeFolderAddsOnlyAFewNodes() {
    List<String> names =
        new ArrayList<>(IntStream.range(0, 100_000).mapToObj(it -> "file-" + it).sorted().toList());
    assertThat(namesUnder(build(names))).isEqualTo(names);
    assertThat(stored.values())
        .hasSizeGreaterThan(400)
        .allMatch(it -> it.getSerializedSize() < 130 * 1024);
    int before = stored.size();

    names.addFirst("another");
    assertThat(namesUnder(build(names))).isEqualTo(names);
    assertThat(stored.size() - before).isBetween(2, 6);
  }

  private Node build(List<String> names) {
    var builder =
        new TreeBuilder(node -> {
          ByteString hash = Bytes.sha256(node.toByteString());
          stored.put(hash, node);
          return Block.newBuilder().setHash(hash).build();
        });
    names.forEach(
        name -> builder.add(Entry.newBuilder().setName(ByteString.copyFromUtf8(name)).build()));
    return builder.finish();
  }

  private List<String> namesUnder(Node node) {
    List<String> names =
        new ArrayList<>(
            node.getEntriesList().stream().map(it -> it.getName().toStringUtf8()).toList());
    for (Child child : node.getChildrenList()) {
      List<String> below = namesUnder(requireNonNull(stored.get(child.getNode().getHash())));
      assertThat(child.getFirstName().toStringUtf8()).isEqualTo(below.getFirst());
      names.addAll(below);
    }
    return names;
  }
}
