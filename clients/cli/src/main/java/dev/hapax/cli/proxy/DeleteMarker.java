package dev.hapax.cli.proxy;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import dev.hapax.protocol.object.Retention;
import dev.hapax.protocol.object.Tags;
import dev.hapax.s3.store.Entry;
import dev.hapax.s3.store.Found;

/** A version that says that its key was deleted. It has no content, tags or locks. */
record DeleteMarker(Entry entry) implements Found {
  @Override
  public Opened open(ByteString customerKey) {
    throw refusal();
  }

  @Override
  public Tags tags() {
    throw refusal();
  }

  @Override
  public void setTags(Tags tags) {
    throw refusal();
  }

  @Override
  public void setRetention(Retention retention, boolean bypassGovernance) {
    throw refusal();
  }

  @Override
  public void setLegalHold(boolean on) {
    throw refusal();
  }

  private static Refusal refusal() {
    return new Refusal(Reason.METHOD_NOT_ALLOWED, "that version is a delete marker");
  }
}
