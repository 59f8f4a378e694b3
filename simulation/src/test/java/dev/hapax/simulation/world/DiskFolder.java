package dev.hapax.simulation.world;

import java.util.NavigableMap;
import java.util.TreeMap;

/** A folder's names, as they are seen and as they are on the platter. */
final class DiskFolder implements DiskNode {
  final NavigableMap<String, DiskNode> visible = new TreeMap<>();
  final NavigableMap<String, DiskNode> durable = new TreeMap<>();
}
