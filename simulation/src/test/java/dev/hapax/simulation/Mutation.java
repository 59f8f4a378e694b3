package dev.hapax.simulation;

import java.util.List;

/** A safeguard, and the edits of the product's source that take it out. */
enum Mutation {
  PIN(new Edit("enclave", "Shard", "lookup.addresses().forEach(markSet::pin);", "")),
  PAGE_PIN(
      new Edit("enclave", "MarkSetCalls", "set.pinPages(request.getPages().getIdsList());", "{}")),
  GENERATION_CHECK(
      new Edit(
          "services/catalog",
          "UploadCommands",
          "generation < state.partition().getGeneration()",
          "false")),
  CONDEMN_RECORD(
      new Edit("services/dedup", "ContainerRegistrar", "registry.isBelowFloor(id)", "false"),
      new Edit(
          "services/dedup",
          "ContainerRegistrar",
          "batch.getGeneration() < generations.getFloor()",
          "false")),
  FILE_SYNC(new Edit("libs/blobstore", "DurableFiles", "file.force(true);", "")),
  FOLDER_SYNC(new Edit("libs/blobstore", "DurableFiles", "sync(parentOf(target));", "")),
  COPY_SOURCE_CHECK(new Edit("services/catalog", "ObjectCommands", "command.hasSource()", "false")),
  PARENT_CHECK(
      new Edit(
          "services/catalog",
          "ObjectCommands",
          "uploads.requireSources(command.getParentsList());",
          "")),
  PARENT_CHECK_OF_HOLD(
      new Edit(
          "services/catalog", "UploadCommands", "requireSources(command.getParentsList());", "")),
  HOLD(new Edit("services/ingest", "UploadHold", ".addAllPages(pages)", "")),
  TOP_K_SWEEP(
      new Edit("enclave", "Shard", "hot.forgetIf(finished::isDead);", ""),
      new Edit("enclave", "Shard", "hot.forget(fingerprint);", "")),
  DESCENDANTS_CHECK(new Edit("services/upkeep", "ShardPasses", "!needed.contains(id)", "true")),
  SPLIT_FENCE(
      new Edit(
          "services/dedup", "ContainerRegistrar", "slots.requireCurrent(batch.getShards());", "")),
  GRACE_FROM_DELETION(
      new Edit(
          "services/upkeep",
          "CheckpointRetention",
          "successorMillis > since",
          "older.get(count).getSteadyMillis() > since")),
  STEADY_GRACE(
      new Edit(
          "services/upkeep", "Checkpointer", "catalog.clock().tick()", "cluster.time().millis()")),
  SNAPSHOT_SHADOWS(
      new Edit("services/catalog", "RecordScan", ".undoChangesSince(query.getSnapshot())", "")),
  DESTAGE_GENERATION(
      new Edit(
          "services/catalog",
          "Staging",
          "uploads.requireOpenGeneration(command.getGeneration());",
          ""));

  record Edit(String module, String className, String text, String replacement) {}

  @SuppressWarnings("ImmutableEnumChecker") // List.of is.
  final List<Edit> edits;

  Mutation(Edit... edits) {
    this.edits = List.of(edits);
  }
}
