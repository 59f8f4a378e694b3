package dev.hapax.chunking;

/**
 * Decides what the next bytes of a stream are: a chunk, tar headers or zeros. It follows a tar from
 * header to header, and also looks for headers in all other data. So it finds its way into an
 * archive that starts midway, is damaged, or lies inside another.
 */
final class StreamSplitter {
  /** {@link #next} must be given this many bytes, unless the stream ends sooner. */
  static final int LOOKAHEAD = FastCdc.MAX_BYTES + ForcedCuts.MIN_ZEROS + TarHeader.BYTES;

  /** A smaller member, or piece before a forced cut, costs less as framing than in the index. */
  private static final int MIN_MEMBER_BYTES = 128;

  /** Longer names or pax records are cut like content. */
  private static final int MAX_DESCRIPTION_BYTES = 1 << 20;

  private static final long NO_MEMBER = Long.MAX_VALUE;

  private final FastCdc chunker;
  private final boolean tars;

  // These fields say what is still to come of the current tar entry, in stream order.
  private boolean inSparseMap;
  private long contentLeft = NO_MEMBER;
  private long framingLeft;

  private boolean headerIsDue;
  private long paxSize = TarHeader.NO_SIZE;
  private boolean inZeros;

  StreamSplitter(FastCdc chunker, boolean tars) {
    this.chunker = chunker;
    this.tars = tars;
    headerIsDue = tars;
  }

  /** Hands the sink at least one byte, and returns how many. */
  int next(byte[] data, int at, int end, Cutter.Sink sink) {
    int available = end - at;
    if (inSparseMap) {
      inSparseMap = available >= TarHeader.BYTES && TarHeader.sparseMapContinues(data, at);
      return framing(data, at, Math.min(available, TarHeader.BYTES), sink);
    }
    if (contentLeft == NO_MEMBER && framingLeft > 0) {
      int length = (int) Math.min(framingLeft, available);
      framingLeft -= length;
      return framing(data, at, length, sink);
    }
    if (contentLeft == NO_MEMBER && headerIsDue) {
      // The search below looks for an empty link name, so it would miss the header of a link.
      if (available >= TarHeader.BYTES && TarHeader.isAt(data, at)) {
        return header(data, at, end, sink);
      }
      headerIsDue = false;
      paxSize = TarHeader.NO_SIZE;
    }
    // A member is cut as if it were a stream of its own, so it matches the same file elsewhere.
    int limit = at + (int) Math.min(contentLeft, available);
    int zerosEnd = ForcedCuts.endOfZeros(data, at, limit);
    if (zerosEnd > at && (inZeros || zerosEnd - at >= ForcedCuts.MIN_ZEROS || zerosEnd == limit)) {
      sink.zeros(zerosEnd - at);
      inZeros = true;
      return content(zerosEnd - at);
    }
    inZeros = false;
    int cut = nextCut(data, at, limit);
    if (cut == at) {
      return header(data, at, end, sink);
    }
    if (cut - at < MIN_MEMBER_BYTES && cut < limit) {
      sink.framing(data, at, cut - at);
    } else {
      sink.chunk(data, at, cut - at);
    }
    return content(cut - at);
  }

  private int nextCut(byte[] data, int at, int limit) {
    // Near cuts are sought first, or each of many would cost a whole chunk's hashing.
    int near = Math.min(limit, at + FastCdc.MIN_BYTES);
    int cut = ForcedCuts.first(data, at, near, limit, tars);
    return cut < near || near == limit
        ? cut
        : ForcedCuts.first(data, at, at + chunker.cut(data, at, limit - at), limit, tars);
  }

  private int header(byte[] data, int at, int end, Cutter.Sink sink) {
    long size = TarHeader.size(data, at);
    boolean isContent;
    if (TarHeader.isExtendedHeader(data, at)) {
      isContent = size > MAX_DESCRIPTION_BYTES;
      int records = at + TarHeader.BYTES;
      // Only records within the lookahead are read, or the cuts would depend on the block sizes.
      if (TarHeader.isPax(data, at) && size <= Math.min(FastCdc.MAX_BYTES, end - records)) {
        paxSize = TarHeader.paxSize(data, records, records + (int) size);
      }
    } else {
      size = !TarHeader.hasContent(data, at) ? 0 : paxSize == TarHeader.NO_SIZE ? size : paxSize;
      paxSize = TarHeader.NO_SIZE;
      isContent = size >= MIN_MEMBER_BYTES;
    }
    inSparseMap = TarHeader.hasSparseMap(data, at);
    contentLeft = isContent ? size : NO_MEMBER;
    framingLeft = (isContent ? 0 : size) + TarHeader.paddingAfter(size);
    headerIsDue = true;
    return framing(data, at, TarHeader.BYTES, sink);
  }

  private int framing(byte[] data, int at, int length, Cutter.Sink sink) {
    inZeros = false;
    sink.framing(data, at, length);
    return length;
  }

  private int content(int length) {
    if (contentLeft != NO_MEMBER) {
      contentLeft = contentLeft == length ? NO_MEMBER : contentLeft - length;
    }
    return length;
  }
}
