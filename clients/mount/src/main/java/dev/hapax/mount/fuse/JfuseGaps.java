package dev.hapax.mount.fuse;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import org.cryptomator.jfuse.api.Fuse;
import org.cryptomator.jfuse.api.FuseConfig;
import org.cryptomator.jfuse.api.FuseOperations;
import org.cryptomator.jfuse.api.Stat;

/**
 * What jfuse 0.7 has no API for: hard links, inode numbers and block counts. They are set in
 * libfuse's own structures, at offsets that are the same on x86-64 and AArch64.
 */
@SuppressWarnings("restricted")
final class JfuseGaps {
  private static final int LINK_IN_OPERATIONS = 64;
  private static final int USE_INO_IN_CONFIG = 64;
  private static final int INO_IN_STAT = 8;
  private static final int BLOCKS_IN_STAT = 64;

  /** Each of jfuse's views of a structure is a record of its memory. */
  private static final ClassValue<Method> MEMORY =
      new ClassValue<>() {
        @Override
        protected Method computeValue(Class<?> view) {
          Method accessor = view.getRecordComponents()[0].getAccessor();
          accessor.setAccessible(true);
          return accessor;
        }
      };

  private JfuseGaps() {}

  static void bindLink(Fuse fuse, FuseOperations operations) {
    try {
      Field struct = Fuse.class.getDeclaredField("fuseOperationsStruct");
      struct.setAccessible(true);
      MethodHandle link =
          MethodHandles.lookup()
              .findStatic(
                  JfuseGaps.class,
                  "link",
                  MethodType.methodType(
                      int.class, FuseOperations.class, MemorySegment.class, MemorySegment.class))
              .bindTo(operations);
      ((MemorySegment) struct.get(fuse))
          .set(
              ValueLayout.ADDRESS,
              LINK_IN_OPERATIONS,
              Linker.nativeLinker()
                  .upcallStub(
                      link,
                      FunctionDescriptor.of(
                          ValueLayout.JAVA_INT, ValueLayout.ADDRESS, ValueLayout.ADDRESS),
                      Arena.global()));
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("jfuse has changed", e);
    }
  }

  static void useInodes(FuseConfig config) {
    memoryOf(config).set(ValueLayout.JAVA_INT, USE_INO_IN_CONFIG, 1);
  }

  static void setInodeAndBlocks(Stat stat, long inode, long bytes) {
    MemorySegment memory = memoryOf(stat);
    memory.set(ValueLayout.JAVA_LONG, INO_IN_STAT, inode);
    memory.set(ValueLayout.JAVA_LONG, BLOCKS_IN_STAT, Math.ceilDiv(bytes, 512));
  }

  @SuppressWarnings("UnusedMethod") // It is looked up above.
  private static int link(FuseOperations operations, MemorySegment existing, MemorySegment added) {
    return operations.link(
        existing.reinterpret(Long.MAX_VALUE).getString(0),
        added.reinterpret(Long.MAX_VALUE).getString(0));
  }

  private static MemorySegment memoryOf(Object view) {
    try {
      return (MemorySegment) MEMORY.get(view.getClass()).invoke(view);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("jfuse has changed", e);
    }
  }
}
