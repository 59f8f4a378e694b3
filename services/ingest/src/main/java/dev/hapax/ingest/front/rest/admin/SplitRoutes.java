package dev.hapax.ingest.front.rest.admin;

import dev.hapax.cluster.upkeep.JobRequest;
import dev.hapax.http.Exchange;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.protocol.Limits;
import dev.hapax.protocol.Refusal;

/** The operator's route to more shards. */
public final class SplitRoutes implements Router.Routes {

  private final JobAnswers answers;

  public SplitRoutes(JobAnswers answers) {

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
    answers.run(exchange, new JobRequest.Split((int) count));
  }
}
