package dev.hapax.enclave.rig;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Calls;
import dev.hapax.protocol.Enclave;
import dev.hapax.protocol.calls.AddParts;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.FinishUploadResult;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.PageToStore;
import dev.hapax.protocol.recipe.NamedRecipe;
import dev.hapax.protocol.recipe.ObjectName;
import dev.hapax.protocol.recipe.Recipe;
import java.util.List;

/** One copy or completion. */
public final class HostCompose implements AutoCloseable {
  private final MemoryHost host;
  private final Enclave ingest;
  private final long handle;

  public HostCompose(MemoryHost host, ObjectName name) {
    this(host, BeginUpload.newBuilder().setName(name));
  }

  public HostCompose(MemoryHost host, BeginUpload.Builder request) {
    this.host = host;
    ingest = host.enclaves.ingest();
    handle =
        Calls.BEGIN_UPLOAD.invoke(ingest, request.setOfExistingPages(true).build()).getUpload();
  }

  public static ObjectName part(ObjectName object, ByteString uploadId, int number) {
    return object.toBuilder().clearKey().setUploadId(uploadId).setPart(number).build();
  }

  public HostCompose add(ObjectName part, Recipe recipe) {
    AddParts request =
        AddParts.newBuilder().setUpload(handle).addParts(named(part, recipe)).build();
    keep(Calls.ADD_PARTS.invoke(ingest, request).getPagesList());
    host.pages.put(recipe.getRoot().getId(), recipe.getRoot());
    return this;
  }

  public Recipe join() {
    return finish(FinishUpload.newBuilder());
  }

  public Recipe copy(ObjectName source, Recipe recipe) {
    return finish(FinishUpload.newBuilder().setSource(named(source, recipe)));
  }

  @Override
  public void close() {
    Calls.CLOSE.invoke(ingest, Handle.newBuilder().setId(handle).build());
  }

  private Recipe finish(FinishUpload.Builder request) {
    FinishUploadResult finished =
        Calls.FINISH_UPLOAD.invoke(ingest, request.setUpload(handle).build());
    keep(finished.getPagesList());
    return finished.getRecipe();
  }

  private void keep(List<PageToStore> pages) {
    pages.forEach(page -> host.pages.put(page.getSegment().getId(), page.getSegment()));
  }

  private static NamedRecipe named(ObjectName name, Recipe recipe) {
    return NamedRecipe.newBuilder().setName(name).setRecipe(recipe).build();
  }
}
