package dev.hapax.messaging.internals;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.hapax.messaging.CommandSender;
import dev.hapax.messaging.SharedBroker;
import dev.hapax.messaging.Topics;
import dev.hapax.messaging.state.State;
import dev.hapax.messaging.state.StateMachine;
import dev.hapax.messaging.state.StateView;
import dev.hapax.messaging.streams.PartitionedService;
import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.internals.ProcessorStateManager;
import org.apache.kafka.streams.state.internals.RocksDBStore;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.rocksdb.RocksDB;

/** Each test checks an assumption that this package's description lists. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class KafkaAssumptionsTest {
  @RegisterExtension static final SharedBroker BROKER = new SharedBroker();

  private Topics.Service topics;
  private Path folder;
  private PartitionedService service;
  private CommandSender sender;
  private volatile Function<State, Object> command;
  private volatile Object result;

  @BeforeAll
  void startService() throws IOException {
    topics = BROKER.newService("assumptions", 1);
    folder = BROKER.newFolder();
    startNode();
    sender = new CommandSender(BROKER.kafka(), topics);
  }

  @AfterAll
  void stopService() {
    sender.close();
    service.close();
  }

  @Test
  void rocksDbStoreKeepsItsDatabaseInTheFieldDb() throws NoSuchFieldException {
    assertThat(RocksDBStore.class.getDeclaredField("db").getType()).isEqualTo(RocksDB.class);
  }

  @Test
  void streamsKnowsTheSettingForTransactionalStores() {
    assertThat(StreamsConfig.configDef().names()).contains("enable.transactional.statestores");
  }

  @Test
  void streamsGivesTheChangelogTheNameThatWeDo() {
    assertThat(ProcessorStateManager.storeChangelogTopic(topics.name(), Topics.Service.STORE, null))
        .isEqualTo(topics.changelog());
  }

  @Test
  void kafkaTakesItsTimeFromOurClass() {
    assertThat(Time.SYSTEM).isInstanceOf(ReplacedClock.class);
  }

  @Test
  void ourSystemTimeHasEveryMethodOfKafkas() throws Exception {
    URL jar = Time.class.getProtectionDomain().getCodeSource().getLocation();
    try (var onlyKafka =
        new URLClassLoader(new URL[] {jar}, ClassLoader.getPlatformClassLoader())) {
      Class<?> ours = Time.SYSTEM.getClass();

      assertThat(methodsOf(ours)).containsAll(methodsOf(onlyKafka.loadClass(ours.getName())));
    }
  }

  @Test
  void aThreadsNameEndsLikeItsNameInTheGroup() {
    Object expected = onStreamThread(_ -> StreamThreads.groupInstanceId("node"));

    try (Admin admin = BROKER.kafka().admin()) {
      var groups = admin.describeConsumerGroups(List.of(topics.name())).all();
      assertThat(CommandSender.reply(groups).get(topics.name()).members())
          .map(it -> (Object) it.groupInstanceId().orElseThrow())
          .containsExactly(expected);
    }
  }

  @Test
  void theThreadThatStartsATaskAppliesItsCommands() {
    assertThat(onStreamThread(_ -> Set.copyOf(StreamThreads.partitions()))).isEqualTo(Set.of(0));
  }

  @Test
  void theThreadThatWritesToAStoreCommitsIt() {
    onStreamThread(StateView::position);
    long sent = System.nanoTime();
    onStreamThread(StateView::position);
    var sinceCommit = (Duration) onStreamThread(_ -> StreamThreads.sinceLastCommit());
    assertThat(sinceCommit).isLessThan(Duration.ofNanos(System.nanoTime() - sent));
  }

  @Test
  void allOfAStoresFilesAreInTheFolderRocksdb() throws IOException {
    onStreamThread(StateView::position);

    try (Stream<Path> files = Files.list(taskFolder())) {
      assertThat(files.map(it -> it.getFileName().toString())).containsExactly("rocksdb");
    }
  }

  /** Otherwise every start would take the store for outdated, wipe it and restore it. */
  @Test
  void aStoresOffsetNamesItsLastRecordSoARestartKeepsItsFiles() throws IOException {
    onStreamThread(StateView::position);
    service.close();
    Path witness = Files.createFile(taskFolder().resolve("rocksdb/witness"));

    startNode();
    onStreamThread(StateView::position);

    assertThat(witness).exists();
  }

  private Path taskFolder() {
    return folder.resolve(topics.name()).resolve("0_0");
  }

  private Object onStreamThread(Function<State, Object> work) {
    command = work;
    CommandSender.reply(sender.send(topics.commands(), 0, new byte[1]));
    return result;
  }

  private void startNode() {
    StateMachine.Factory machines =
        (_, state) ->
            new StateMachine() {
              @Override
              public void apply(ByteString requestId, byte[] ignored, Replies replies) {
                result = command.apply(state);
                replies.send(requestId, new byte[1]);
              }

              @Override
              public void maintain() {}
            };
    var node = new PartitionedService.Node("node", folder, 0, true);
    service =
        new PartitionedService(BROKER.kafka(), topics, node, machines, (_, _, _) -> new byte[0]);
  }

  private static List<String> methodsOf(Class<?> type) {
    return Stream.of(type.getMethods()).map(Method::getName).toList();
  }
}
