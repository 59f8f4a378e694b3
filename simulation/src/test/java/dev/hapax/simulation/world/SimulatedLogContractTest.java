package dev.hapax.simulation.world;

import dev.hapax.messaging.contract.Log;
import dev.hapax.messaging.contract.StateMachineContract;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.StateView;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;

class SimulatedLogContractTest extends StateMachineContract {
  @Override
  protected Log start(StateMachine.Factory machines) {
    var scheduler = new Scheduler(1);
    return new Adapter(
        scheduler, new SimulatedLog(scheduler, "contract", Log.PARTITIONS, machines));
  }

  private record Adapter(Scheduler scheduler, SimulatedLog log) implements Log {
    @Override
    public CompletableFuture<byte[]> send(int partition, byte[] command) {
      return log.send(partition, command);
    }

    @Override
    public byte[] ask(int partition, boolean fresh, Function<StateView, byte[]> query) {
      return log.ask(partition, fresh, query);
    }

    @Override
    public <T> T await(CompletableFuture<T> future) {
      return scheduler.await(future);
    }

    @Override
    public void pause(Duration time) {
      scheduler.pause(time);
    }

    @Override
    public void hang() {
      new CompletableFuture<Void>().join();
    }

    @Override
    public void crash() {
      log.crash();
    }

    /** The simulated state is the changelog itself, so no node has files to lose. */
    @Override
    public void moveToEmptyNode() {
      IntStream.range(0, PARTITIONS).forEach(log::restart);
    }

    @Override
    public void close() {
      scheduler.close();
    }
  }
}
