package dev.hapax.simulation;

import com.google.protobuf.ByteString;
import dev.hapax.protocol.recipe.ObjectName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** The model of one key: its writes, and which of them a reader may see when. */
final class KeyHistory {
  final TenantModel account;
  final String key;
  private final LogicalClock ticks;
  private final List<Write> writes = new ArrayList<>();

  KeyHistory(TenantModel account, String key, LogicalClock ticks) {
    this.account = account;
    this.key = key;
    this.ticks = ticks;
    beginDelete().ended = ticks.next();
  }

  ObjectName name() {
    return account.caller().object(TenantModel.BUCKET, key);
  }

  Write beginPut() {
    long now = ticks.next();
    return add(new Write("write/" + now, now));
  }

  Write beginDelete() {
    return add(new Write("", ticks.next()));
  }

  Write beginCopyOf(KeyHistory source) {
    Write copy = beginPut();
    copy.origins = () -> source.visibleBetween(copy.began, copy.ended);
    return copy;
  }

  void acknowledge(Write write, ByteString version) {
    Run.check(
        write.version.isEmpty() || write.version.equals(version),
        "%s of %s has two versions",
        write,
        this);
    write.version = version;
    narrow(write.began, List.of(write));
  }

  /** For a write that was refused for a reason which rules out any effect. */
  void withdraw(Write write) {
    writes.remove(write);
  }

  void observeAbsent(long since) {
    var _ = observe(since, "absent", Write::isDelete);
  }

  Write observeLabel(long since, String label) {
    return observe(since, label, write -> write.label.equals(label)).getFirst();
  }

  /** A listing has no label, so a write that is not yet acknowledged goes by its size. */
  void observeListed(ByteString version, long size) {
    boolean known = writes.stream().anyMatch(write -> write.version.equals(version));
    List<Write> matches =
        observe(
            ticks.next(),
            "of " + size + " bytes",
            write ->
                write.version.equals(known ? version : ByteString.EMPTY)
                    && write.possibleContents().stream().anyMatch(it -> it.size() == size));
    if (matches.size() == 1) {
      matches.getFirst().version = version;
    }
  }

  List<Write> visibleNow() {
    return visibleBetween(ticks.next(), Write.NEVER);
  }

  /** Nothing is on its way any more, so what has not taken effect never will. */
  void settle() {
    long now = ticks.next();
    writes.forEach(write -> write.ended = Math.min(write.ended, now));
  }

  /** From now on the key holds what one of these wrote. */
  void revertTo(List<Write> earlier) {
    long now = ticks.next();
    writes.forEach(write -> write.replaced = Math.min(write.replaced, now));
    for (Write old : earlier) {
      Write again = add(new Write(old.label, now));
      again.version = old.version;
      again.origins = () -> List.of(old);
    }
    settle();
  }

  private List<Write> observe(long since, String what, Predicate<Write> fits) {
    List<Write> visible = visibleBetween(since, Write.NEVER);
    List<Write> matches = visible.stream().filter(fits).toList();
    Run.check(!matches.isEmpty(), "%s is %s, but the model allows only %s", this, what, visible);
    narrow(since, matches);
    return matches;
  }

  /** One of the matches was current at some time since then, so all that had ended is replaced. */
  private void narrow(long since, List<Write> matches) {
    long now = ticks.next();
    for (Write write : writes) {
      if (write.ended < since && !matches.contains(write)) {
        write.replaced = Math.min(write.replaced, now);
      }
    }
    if (matches.size() == 1) {
      matches.getFirst().ended = Math.min(matches.getFirst().ended, now);
    }
  }

  private List<Write> visibleBetween(long from, long to) {
    return writes.stream().filter(write -> write.began < to && write.replaced > from).toList();
  }

  private Write add(Write write) {
    writes.add(write);
    return write;
  }

  @Override
  public String toString() {
    return account.name() + "/" + key;
  }
}
