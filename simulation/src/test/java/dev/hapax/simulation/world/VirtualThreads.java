package dev.hapax.simulation.world;

import java.lang.reflect.Constructor;
import java.lang.reflect.Field;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;

/** All that the simulation takes from the JDK's insides. */
final class VirtualThreads {
  private static final Constructor<?> BUILDER;
  private static final Field TIMEOUT_TASK;
  private static final Field THREAD_OF_CONTINUATION;

  static {
    if (!"false".equals(System.getProperty("jdk.trackAllThreads"))) {
      throw new IllegalStateException("killed threads would leak: set -Djdk.trackAllThreads=false");
    }
    try {
      BUILDER =
          Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
              .getDeclaredConstructor(Executor.class);
      BUILDER.setAccessible(true);
      Class<?> thread = Class.forName("java.lang.VirtualThread");
      TIMEOUT_TASK = opened(thread, "timeoutTask");
      // An executor is handed a method reference, whose only captured value is the thread.
      Object sample = opened(thread, "runContinuation").get(Thread.ofVirtual().unstarted(() -> {}));
      THREAD_OF_CONTINUATION = opened(sample.getClass(), "arg$1");
    } catch (ReflectiveOperationException e) {
      throw changed(e);
    }
  }

  private VirtualThreads() {}

  /** Its threads, and the virtual threads that they start, run only when the executor runs them. */
  static Thread.Builder builderOn(Executor executor) {
    try {
      return (Thread.Builder) BUILDER.newInstance(executor);
    } catch (ReflectiveOperationException e) {
      throw changed(e);
    }
  }

  static Thread threadOf(Runnable continuation) {
    return (Thread) read(THREAD_OF_CONTINUATION, continuation);
  }

  /** The JDK's timer would keep a thread in a timed wait, and all that it refers to, alive. */
  static void cancelTimeout(Thread thread) {
    if (read(TIMEOUT_TASK, thread) instanceof Future<?> timeout) {
      timeout.cancel(false);
    }
  }

  private static Field opened(Class<?> type, String name) throws NoSuchFieldException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field;
  }

  private static Object read(Field field, Object owner) {
    try {
      return field.get(owner);
    } catch (IllegalAccessException e) {
      throw changed(e);
    }
  }

  private static LinkageError changed(ReflectiveOperationException cause) {
    return new LinkageError("this JDK builds virtual threads differently", cause);
  }
}
