package dev.hapax.enclave.delta;

import dev.hapax.enclave.recipe.Extent;
import dev.hapax.enclave.segment.Address;
import java.util.List;
import java.util.stream.Stream;

/** The instructions that make a chunk of the upload from its parent. */
public record Delta(Piece piece, List<Instruction> instructions) {
  /** This keeps a leaf's size and a read's work in proportion to the bytes. */
  private static final int MAX_INSTRUCTIONS = 256;

  /** With its own literals, a delta must fit one step of a read, however the shards are split. */
  private static final int MAX_CHUNKS = 64;

  private static final int MIN_COPIED_PERCENT = 40;

  /** This estimates an instruction's memory, up to and in the window's page. */
  private static final long INSTRUCTION_BYTES = 80;

  public sealed interface Instruction {}

  public record Copy(Extent extent) implements Instruction {}

  /** A range of the chunk that must be stored. */
  public record Literal(int offset, int length) implements Instruction {}

  public int literalBytes() {
    return instructions.stream()
        .mapToInt(it -> it instanceof Literal(_, int length) ? length : 0)
        .sum();
  }

  public int copiedBytes() {
    return piece.length() - literalBytes();
  }

  public long heldBytes() {
    return INSTRUCTION_BYTES * instructions.size();
  }

  /** Returns the chunks that it copies from, with repeats. */
  Stream<Address> sources() {
    return instructions.stream()
        .map(it -> it instanceof Copy(Extent extent) ? extent.address() : Address.NONE)
        .filter(Address::exists);
  }

  boolean isWorthKeeping() {
    return 100 * copiedBytes() >= MIN_COPIED_PERCENT * piece.length()
        && instructions.size() <= MAX_INSTRUCTIONS
        && (instructions.size() <= MAX_CHUNKS || sources().distinct().count() <= MAX_CHUNKS);
  }
}
