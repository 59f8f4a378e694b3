package dev.hapax.ingest.split;

import dev.hapax.http.Exchange;
import dev.hapax.ingest.http.Router;
import dev.hapax.ingest.jobs.JobAnswers;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;

/** The operator's route to more shards. */
public final class SplitRoutes implements Router.Routes {
  private final Splitter splitter;
  private final JobAnswers answers;

  public SplitRoutes(Splitter splitter, JobAnswers answers) {
    this.splitter = splitter;
    this.answers = answers;
  }

  @Override
  public void addTo(Router router) {
    router.forAdmin("POST /v1/admin/split?wait", this::split);
  }

  private void split(Exchange exchange) {
    long count =
        exchange
            .json()
            .withOnly("shards")
            .number("shards", 1, Limits.SLOTS)
            .orElseThrow(() -> Refusal.invalid("the body needs shards, the new count"));
    answers.run(exchange, splitter.splitInto((int) count));
  }
}
