package dev.hapax.bench.stages;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedStackTrace;
import jdk.jfr.consumer.RecordingFile;

/** Adds up a recording's CPU-time samples by stage, for each window of time. */
public final class Profile {
  private record Window(String label, long fromMillis, long toMillis, Map<Stage, Duration> cpu) {
    static Window parse(String line) {
      String[] fields = line.split("\t", -1);
      if (fields.length != 3) {
        throw new IllegalArgumentException("'" + line + "' is not a label and two times");
      }
      return new Window(
          fields[0],
          Long.parseLong(fields[1]),
          Long.parseLong(fields[2]),
          new EnumMap<>(Stage.class));
    }

    boolean holds(RecordedEvent sample) {
      long millis = sample.getStartTime().toEpochMilli();
      return fromMillis <= millis && millis < toMillis;
    }
  }

  private Profile() {}

  /**
   * Reads lines of label, start and end in milliseconds since 1970, and writes lines of label,
   * stage and CPU milliseconds. Both are separated by tabs.
   */
  public static void summarize(Path recording, Path windowList, OutputStream out)
      throws IOException {
    List<Window> windows = Files.readAllLines(windowList).stream().map(Window::parse).toList();
    try (var events = new RecordingFile(recording)) {
      while (events.hasMoreEvents()) {
        add(events.readEvent(), windows);
      }
    }
    if (windows.stream().allMatch(window -> window.cpu().isEmpty())) {
      throw new IOException(recording + " has no jdk.CPUTimeSample in any window");
    }
    for (Window window : windows) {
      for (Stage stage : Stage.values()) {
        long millis = window.cpu().getOrDefault(stage, Duration.ZERO).toMillis();
        out.write((window.label() + "\t" + stage.title + "\t" + millis + "\n").getBytes(UTF_8));
      }
    }
  }

  private static void add(RecordedEvent event, List<Window> windows) {
    RecordedStackTrace stack = event.getStackTrace();
    if (stack == null || !event.getEventType().getName().equals("jdk.CPUTimeSample")) {
      return;
    }
    for (Window window : windows) {
      if (window.holds(event)) {
        List<String> classes =
            stack.getFrames().stream().map(frame -> frame.getMethod().getType().getName()).toList();
        window
            .cpu()
            .merge(
                Classifier.classify(classes), event.getDuration("samplingPeriod"), Duration::plus);
      }
    }
  }
}
