package dev.hapax.enclave.upload;

import com.google.protobuf.ByteString;
import dev.hapax.enclave.call.MemoryBudget;
import dev.hapax.enclave.keys.TenantKeys;
import dev.hapax.enclave.recipe.RecipeCodec;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.FinishUploadResult;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.keys.Mode;
import dev.hapax.protocol.recipe.Header;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Page;
import dev.hapax.protocol.recipe.Recipe;
import dev.hapax.protocol.recipe.Segment;
import dev.hapax.protocol.recipe.StagingTicket;

/**
 * The second half of a staged object's upload. Its content comes from its literal root, and it ends
 * with a root that names the stored chunks.
 */
final class Destaging extends StreamedUpload {

  private final RecipeCodec.StagedRoot staged;
  private final int uploadShards;

  private Destaging(Start start, Segment staged, MemoryBudget memory, Slabs.Pool pool) {
    super(start, memory, pool, /* mayStage= */ false);
    this.staged = RecipeCodec.StagedRoot.of(staged);
    uploadShards = start.shards();
  }

  static Destaging of(Recipe recipe, TenantKeys tenant, MemoryBudget memory, Slabs.Pool pool) {
    StagingTicket ticket = tenant.decryptTicket(recipe);
    Header named =
        Header.newBuilder().setName(ObjectName.newBuilder().setMode(ticket.getMode())).build();
    var start =
        new Start(
            named,
            ticket.getShards(),
            tenant.forTicket(ticket),
            ticket.getLimitedKey(),
            ticket.getPageSecret());
    var upload = new Destaging(start, recipe.getRoot(), memory, pool);
    ByteString content = upload.recipes.decryptStaged(recipe.getRoot());
    var _ = upload.feed(Feed.newBuilder().setData(content).setLast(true).build());
    // The host can destage a root many times. Each must group the chunks as the upload would have.
    var _ = upload.offer(0, ticket.getShards());
    return upload;
  }

  /**
   * A sealed object has only two groupings, however often it is destaged: that of its upload, and a
   * part for each slot, which fits any later shard count.
   */
  @Override
  Window offer(long number, int shardsNow) {
    boolean isBySlot = name().getMode() != Mode.GATEWAY && shardsNow > uploadShards;
    return super.offer(number, isBySlot ? Limits.SLOTS : shardsNow);
  }

  @Override
  public synchronized FinishUploadResult finish(FinishUpload request) {
    Page page = lastLeaf().orElseThrow(() -> Refusal.invalid("the chunks have not been stored"));
    return FinishUploadResult.newBuilder()
        .setRecipe(Recipe.newBuilder().setRoot(recipes.encryptInPlaceOf(staged, page)))
        .build();
  }
}
