package dev.hapax.host.log;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.spi.LoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;

class LastErrorTest {
  @Test
  void anErrorThatFollowsFromAFaultDoesNotHideIt() {
    var last = new LastError();
    for (Exception error :
        List.of(
            new RuntimeException(new IOException("Too many open files")),
            new IllegalStateException("the folder is offline"))) {
      var event = new LoggingEvent();
      event.setLevel(Level.ERROR);
      event.setMessage("cannot write");
      event.setThrowableProxy(new ThrowableProxy(error));
      last.append(event);
    }

    assertThat(last.describe()).contains("cannot write", "Too many open files", "offline");
  }
}
