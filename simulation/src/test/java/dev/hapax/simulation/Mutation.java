package dev.hapax.simulation;

import java.util.List;

/** A safeguard, and the edits of the product's source that take it out. */
enum Mutation {
  PIN(new Edit("enclave", "enclave/shard/Shard", "lookup.addresses().forEach(survey::pin);", "")),
  PAGE_PIN(
      new Edit(
          "services/dedup",
          "dedup/shard/Surveys",
          "call(Calls.PIN_PAGES, SurveyInput.newBuilder().addAllPageIds(ids));",
          "")),
  GENERATION_CHECK(
      new Edit(
          "services/catalog",
          "catalog/UploadCommands",
          "generation < state.partition().getGeneration()",
          "false")),
  CONDEMN_RECORD(
      new Edit("services/dedup", "dedup/shard/Arrivals", "holdings.isTooLate(id)", "false"),
      new Edit(
          "services/dedup",
          "dedup/shard/Arrivals",
          "batch.getGeneration() < generations.getFloor()",
          "false")),
  FILE_SYNC(new Edit("libs/blobstore", "blobstore/DurableFiles", "file.force(true);", "")),
  FOLDER_SYNC(new Edit("libs/blobstore", "blobstore/DurableFiles", "sync(parentOf(target));", "")),
  COPY_SOURCE_CHECK(
      new Edit("services/catalog", "catalog/ObjectCommands", "command.hasSource()", "false")),
  HOLD(new Edit("services/ingest", "ingest/upload/UploadHold", ".addAllPages(pages)", "")),
  TOP_K_SWEEP(
      new Edit("enclave", "enclave/shard/Shard", "hot.forgetIf(finished::isDead);", ""),
      new Edit("enclave", "enclave/shard/Shard", "hot.forget(fingerprint);", "")),
  HEIRS_CHECK(
      new Edit("services/ingest", "ingest/repair/ShardWork", "!needed.contains(id)", "true")),
  SPLIT_FENCE(
      new Edit(
          "services/dedup",
          "dedup/shard/Arrivals",
          "shares.requireCurrent(batch.getShards());",
          "")),
  GRACE_FROM_DELETION(
      new Edit(
          "services/ingest",
          "ingest/checkpoint/Retention",
          "successorMillis > since",
          "older.get(count).getSteadyMillis() > since")),
  STEADY_GRACE(
      new Edit(
          "services/ingest",
          "ingest/checkpoint/Checkpointer",
          "catalog.clock().tick()",
          "cluster.time().millis()")),
  SNAPSHOT_SHADOWS(
      new Edit(
          "services/catalog", "catalog/RecordScan", ".undoChangesSince(query.getSnapshot())", ""));

  /** The class is named by its path below dev/hapax. */
  record Edit(String module, String className, String text, String replacement) {}

  @SuppressWarnings("ImmutableEnumChecker") // List.of is.
  final List<Edit> edits;

  Mutation(Edit... edits) {
    this.edits = List.of(edits);
  }
}
