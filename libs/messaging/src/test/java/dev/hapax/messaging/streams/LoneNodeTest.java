package dev.hapax.messaging.streams;

import dev.hapax.messaging.SharedBroker;
import dev.hapax.messaging.contract.Log;
import dev.hapax.messaging.contract.StateMachineContract;
import dev.hapax.messaging.state.StateMachine;
import java.io.IOException;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The node of standalone, whose fresh queries ask the broker for the end of the log. */
class LoneNodeTest extends StateMachineContract {
  @RegisterExtension static final SharedBroker BROKER = new SharedBroker();

  @Override
  protected Log start(StateMachine.Factory machines) throws IOException {
    return new KafkaLog(BROKER, true, machines);
  }
}
