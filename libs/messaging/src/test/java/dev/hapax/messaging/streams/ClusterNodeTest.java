package dev.hapax.messaging.streams;

import dev.hapax.messaging.SharedBroker;
import dev.hapax.messaging.contract.Log;
import dev.hapax.messaging.contract.StateMachineContract;
import dev.hapax.messaging.state.StateMachine;
import java.io.IOException;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A node of a cluster, whose fresh queries append a record to the log. */
class ClusterNodeTest extends StateMachineContract {
  @RegisterExtension static final SharedBroker BROKER = new SharedBroker();

  @Override
  protected Log start(StateMachine.Factory machines) throws IOException {
    return new KafkaLog(BROKER, false, machines);
  }
}
