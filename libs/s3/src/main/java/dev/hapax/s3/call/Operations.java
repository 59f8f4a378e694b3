package dev.hapax.s3.call;

import dev.hapax.s3.wire.S3Error;
import dev.hapax.s3.wire.S3Request;
import dev.hapax.s3.wire.Unsupported;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * The table of operations. One is written as {@code "GET /bucket?uploads prefix delimiter"}: its
 * method, what it names, the parameter that picks it if any, and the other parameters that it
 * takes.
 */
public final class Operations {
  /** Those of signatures, and the SDKs' own notes. */
  private static final Pattern ALWAYS_ALLOWED =
      Pattern.compile("(?i:x-.*|content-type|content-md5)|AWSAccessKeyId|Expires|Signature");

  private static final Set<String> OF_POLICIES =
      Set.of("policy", "policyStatus", "publicAccessBlock", "ownershipControls");

  /** Its name is S3's. */
  public record Operation(
      String name, String target, String picker, Set<String> parameters, Consumer<Call> handler) {}

  private final List<Operation> operations = new ArrayList<>();

  public void add(String name, String route, Consumer<Call> handler) {
    List<String> words = List.of(route.split(" ", -1));
    String[] path = words.get(1).split("\\?", 2);
    operations.add(
        new Operation(
            name,
            words.get(0) + " " + path[0],
            path.length == 2 ? path[1] : "",
            Set.copyOf(words.subList(2, words.size())),
            handler));
  }

  public List<Operation> all() {
    return List.copyOf(operations);
  }

  /** An unknown parameter may pick an operation that is unknown here, so it is never ignored. */
  public Operation match(S3Request request) {
    String target =
        request.method()
            + (request.bucket().isEmpty() && request.key().isEmpty()
                ? " /"
                : request.key().isEmpty() ? " /bucket" : " /bucket/key");
    Set<String> given = request.parameters().keySet();
    Operation operation =
        operations.stream()
            .filter(it ->
                it.target().equals(target)
                    && (it.picker().isEmpty() || given.contains(it.picker())))
            .max(Comparator.comparingInt(it -> it.picker().length()))
            .orElseThrow(() ->
                given.isEmpty()
                    ? new S3Error(405, "MethodNotAllowed", "there is no operation " + target)
                    : S3Error.notImplemented(target + " with the parameters " + given));
    for (String name : given) {
      if (!name.equals(operation.picker())
          && !operation.parameters().contains(name)
          && !ALWAYS_ALLOWED.matcher(name).matches()) {
        throw S3Error.notImplemented(
            OF_POLICIES.contains(name) ? Unsupported.ACLS : target + " with the parameter " + name);
      }
    }
    return operation;
  }
}
