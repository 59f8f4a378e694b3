package dev.hapax.ingest.operations.access;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.KeySourceException;
import com.nimbusds.jose.jwk.source.JWKSource;
import com.nimbusds.jose.jwk.source.JWKSourceBuilder;
import com.nimbusds.jose.jwk.source.RateLimitReachedException;
import com.nimbusds.jose.proc.BadJOSEException;
import com.nimbusds.jose.proc.DefaultJOSEObjectTypeVerifier;
import com.nimbusds.jose.proc.JWSVerificationKeySelector;
import com.nimbusds.jose.proc.SecurityContext;
import com.nimbusds.jose.util.DefaultResourceRetriever;
import com.nimbusds.jose.util.JSONObjectUtils;
import com.nimbusds.jose.util.ResourceRetriever;
import com.nimbusds.jwt.JWTClaimsSet;
import com.nimbusds.jwt.proc.DefaultJWTClaimsVerifier;
import com.nimbusds.jwt.proc.DefaultJWTProcessor;
import dev.hapax.protocol.Refusal;
import dev.hapax.protocol.failure.Reason;
import java.io.IOException;
import java.net.URI;
import java.text.ParseException;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Checks the signed tokens of one OpenID Connect provider. The provider's keys are fetched for the
 * first token, so a node can start while the provider is down.
 */
public final class OidcTokens {
  private static final Logger LOG = LoggerFactory.getLogger(OidcTokens.class);
  private static final Pattern FORM = Pattern.compile("[\\w-]+\\.[\\w-]+\\.[\\w-]*");
  private static final Pattern LOOPBACK = Pattern.compile("localhost|127(\\.\\d{1,3}){3}|\\[::1]");
  private static final Duration FETCH_AT_MOST_EVERY = Duration.ofSeconds(5);
  private static final Duration KEYS_OUTLAST_AN_OUTAGE = Duration.ofHours(1);
  private static final int MAX_SUBJECT_LENGTH = 255;

  /**
   * The provider whose tokens are accepted, and the claims that they must have.
   *
   * @param tenantClaim the claim that holds the name of a tenant
   * @param adminRole a token with this role in its roles claim counts as the admin token
   */
  public record Provider(
      URI issuer,
      String audience,
      String tenantClaim,
      String rolesClaim,
      Optional<String> adminRole) {
    public Provider {
      requireProtected(issuer, "--oidc-issuer");
    }
  }

  record Identity(String subject, Optional<String> tenant, boolean isAdmin, long expiresMillis) {}

  private final Provider provider;
  private final ResourceRetriever fetcher = new DefaultResourceRetriever(3000, 3000, 256 * 1024);
  private @Nullable DefaultJWTProcessor<SecurityContext> processor;
  private long triedNanos = System.nanoTime() - FETCH_AT_MOST_EVERY.toNanos();

  OidcTokens(Provider provider) {
    this.provider = provider;
  }

  static boolean looksLikeJwt(String token) {
    return FORM.matcher(token).matches();
  }

  Identity check(String token) {
    JWTClaimsSet claims;
    try {
      claims = processor().process(token, null);
    } catch (RateLimitReachedException e) {
      throw notValid("it is signed by an unknown key");
    } catch (KeySourceException e) {
      throw unreachable(e);
    } catch (ParseException | JOSEException e) {
      throw notValid("it is malformed");
    } catch (BadJOSEException e) {
      throw notValid(String.valueOf(e.getMessage()));
    }
    String subject = claims.getSubject();
    if (subject == null
        || subject.length() > MAX_SUBJECT_LENGTH
        || claims.getExpirationTime() == null) {
      throw notValid(
          "it needs an expiry, and a subject of at most " + MAX_SUBJECT_LENGTH + " characters");
    }
    return new Identity(
        subject,
        claims.getClaim(provider.tenantClaim()) instanceof String name
            ? Optional.of(name)
            : Optional.empty(),
        provider
            .adminRole()
            .filter(role -> holds(claims.getClaim(provider.rolesClaim()), role))
            .isPresent(),
        claims.getExpirationTime().toInstant().toEpochMilli());
  }

  String tenantClaim() {
    return provider.tenantClaim();
  }

  private static boolean holds(@Nullable Object claim, String role) {
    return claim instanceof List<?> roles ? roles.contains(role) : role.equals(claim);
  }

  private synchronized DefaultJWTProcessor<SecurityContext> processor() {
    if (processor == null) {
      if (System.nanoTime() - triedNanos < FETCH_AT_MOST_EVERY.toNanos()) {
        throw Refusal.unavailable("the identity provider's keys could not be fetched");
      }
      try {
        processor = newProcessor(discoverKeys());
      } catch (IOException | ParseException | Refusal e) {
        throw unreachable(e);
      } finally {
        triedNanos = System.nanoTime();
      }
    }
    return processor;
  }

  private JWKSource<SecurityContext> discoverKeys() throws IOException, ParseException {
    String issuer = provider.issuer().toString();
    URI address = URI.create(issuer.replaceAll("/$", "") + "/.well-known/openid-configuration");
    Map<String, Object> document =
        JSONObjectUtils.parse(fetcher.retrieveResource(address.toURL()).getContent());
    URI keys = JSONObjectUtils.getURI(document, "jwks_uri");
    if (keys == null || !issuer.equals(document.get("issuer"))) {
      throw new IOException(address + " names another issuer, or no jwks_uri");
    }
    requireProtected(keys, "jwks_uri");
    return JWKSourceBuilder.create(keys.toURL(), fetcher)
        .refreshAheadCache(false)
        .rateLimited(FETCH_AT_MOST_EVERY.toMillis())
        .outageTolerant(KEYS_OUTLAST_AN_OUTAGE.toMillis())
        .build();
  }

  /** Accepts only public-key signatures, since any holder of a shared secret can forge tokens. */
  private DefaultJWTProcessor<SecurityContext> newProcessor(JWKSource<SecurityContext> keys) {
    Set<JWSAlgorithm> algorithms = new HashSet<>(JWSAlgorithm.Family.RSA);
    algorithms.addAll(List.of(JWSAlgorithm.ES256, JWSAlgorithm.ES384, JWSAlgorithm.ES512));
    var made = new DefaultJWTProcessor<SecurityContext>();
    made.setJWSKeySelector(new JWSVerificationKeySelector<>(algorithms, keys));
    made.setJWSTypeVerifier(
        new DefaultJOSEObjectTypeVerifier<>(
            JOSEObjectType.JWT, new JOSEObjectType("at+jwt"), null));
    made.setJWTClaimsSetVerifier(
        new DefaultJWTClaimsVerifier<>(
            provider.audience(),
            new JWTClaimsSet.Builder().issuer(provider.issuer().toString()).build(),
            Set.of("sub", "exp")));
    return made;
  }

  private static void requireProtected(URI url, String what) {
    Refusal.require(
        url.getHost() != null
            && ("https".equals(url.getScheme())
                || ("http".equals(url.getScheme()) && LOOPBACK.matcher(url.getHost()).matches())),
        what + " must be an https URL, except on loopback");
  }

  private static Refusal unreachable(Exception cause) {
    LOG.warn("The identity provider's keys could not be fetched: {}", cause.toString());
    return Refusal.unavailable("the identity provider's keys could not be fetched");
  }

  private static Refusal notValid(String why) {
    return new Refusal(Reason.UNAUTHENTICATED, "the token is not valid: " + why);
  }
}
