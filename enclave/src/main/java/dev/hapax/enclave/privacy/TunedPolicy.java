package dev.hapax.enclave.privacy;

import dev.hapax.protocol.keys.Privacy;
import java.nio.ByteBuffer;
import java.util.random.RandomGenerator;

/**
 * TED: a chunk gets a copy for every t writes, where t is solved for the blowup b as data arrives,
 * and a write goes to one of its copies at random. Unlike TED, this policy favours newer copies. It
 * also counts the copies that it makes, so a t that is too low cannot take the zone far past b.
 */
record TunedPolicy(Privacy.Tuned settings, int shards) implements PrivacyPolicy {
  @Override
  public long counterBytes() {
    return TunedCounters.bytesFor(settings.getBlowup(), width());
  }

  @Override
  public boolean savesCounters() {
    return true;
  }

  @Override
  public Counters countIn(ByteBuffer memory, RandomGenerator random) {
    return new TunedCounters(memory, settings.getBlowup(), width(), random);
  }

  private int width() {
    return Math.ceilDiv(settings.getSketchWidth(), shards);
  }
}
