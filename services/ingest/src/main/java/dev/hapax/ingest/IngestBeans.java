package dev.hapax.ingest;

import dev.hapax.cluster.CatalogClient;
import dev.hapax.cluster.Cluster;
import dev.hapax.cluster.ShardClient;
import dev.hapax.cluster.upkeep.UpkeepSettings;
import dev.hapax.ingest.front.common.Admission;
import dev.hapax.ingest.front.common.AuditLog;
import dev.hapax.ingest.front.common.RequestRecorder;
import dev.hapax.ingest.front.common.Requests;
import dev.hapax.ingest.front.rest.HttpFront;
import dev.hapax.ingest.front.rest.Router;
import dev.hapax.ingest.front.rest.access.AccessKeyRoutes;
import dev.hapax.ingest.front.rest.admin.JobRoutes;
import dev.hapax.ingest.front.rest.admin.OwnerRoutes;
import dev.hapax.ingest.front.rest.admin.StatsRoutes;
import dev.hapax.ingest.front.rest.admin.TenantRoutes;
import dev.hapax.ingest.front.rest.admin.ZoneRoutes;
import dev.hapax.ingest.front.rest.node.ConsoleRoutes;
import dev.hapax.ingest.front.rest.node.StatusRoutes;
import dev.hapax.ingest.front.rest.objects.BucketRoutes;
import dev.hapax.ingest.front.rest.objects.DescriptionRoutes;
import dev.hapax.ingest.front.rest.objects.ObjectRoutes;
import dev.hapax.ingest.front.rest.objects.UploadRoutes;
import dev.hapax.ingest.front.rest.objects.VersionRoutes;
import dev.hapax.ingest.front.rest.objects.VolumeRoutes;
import dev.hapax.ingest.front.s3.Backend;
import dev.hapax.ingest.front.s3.ClusterKeys;
import dev.hapax.ingest.front.session.ChunkKeyRoutes;
import dev.hapax.ingest.front.session.SessionRoutes;
import dev.hapax.ingest.operations.access.Accounts;
import dev.hapax.ingest.operations.access.Authenticator;
import dev.hapax.ingest.operations.compose.Copier;
import dev.hapax.ingest.operations.compose.Multiparts;
import dev.hapax.ingest.operations.download.Downloader;
import dev.hapax.ingest.operations.download.SegmentFetcher;
import dev.hapax.ingest.operations.objects.Buckets;
import dev.hapax.ingest.operations.objects.Deleter;
import dev.hapax.ingest.operations.upload.Uploader;
import dev.hapax.ingest.operations.volume.VolumeRequests;
import dev.hapax.ingest.operations.volume.VolumeStore;
import dev.hapax.s3.S3Server;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Clock;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.web.server.reactive.ReactiveWebServerFactory;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/**
 * The parts of an ingest node. They are plain classes; Spring only connects them and runs Netty.
 */
@SpringBootConfiguration(proxyBeanMethods = false)
@Import({
  Uploader.class,
  SegmentFetcher.class,
  Downloader.class,
  Copier.class,
  Multiparts.class,
  Buckets.class,
  Deleter.class,
  ClusterKeys.class,
  AccessKeyRoutes.class,
  ConsoleRoutes.class,
  VersionRoutes.class,
  Accounts.class,
  ObjectRoutes.class,
  DescriptionRoutes.class,
  UploadRoutes.class,
  BucketRoutes.class,
  JobRoutes.class,
  ZoneRoutes.class,
  StatsRoutes.class,
  OwnerRoutes.class,
  SessionRoutes.class,
  ChunkKeyRoutes.class,
  VolumeStore.class,
  VolumeRequests.VolumeContext.class,
  VolumeRoutes.class,
  Admission.class,
  TenantRoutes.class,
  Requests.class,
  Backend.class,
  Router.class,
  HttpFront.class
})
class IngestBeans {
  @Bean
  CatalogClient catalog(Cluster cluster) {
    return cluster.catalog();
  }

  @Bean
  ShardClient shards(Cluster cluster) {
    return cluster.shards();
  }

  @Bean
  UpkeepSettings upkeepSettings(IngestService.Settings settings) {
    return settings.upkeep();
  }

  @Bean
  Authenticator authenticator(
      IngestService.Settings settings, IngestService.Host host, Cluster cluster) {
    return new Authenticator(cluster, host.adminTokenHash(), settings.oidc());
  }

  @Bean
  AuditLog auditLog(IngestService.Settings settings, Cluster cluster) {
    return new AuditLog(settings.auditsAll(), cluster.time());
  }

  @Bean
  StatusRoutes statusRoutes(IngestService.Host host, Cluster cluster) {
    return new StatusRoutes(cluster, host.ready());
  }

  @Bean
  ReactiveWebServerFactory webServer(IngestService.Settings settings, HttpFront front) {
    return front.serverAt(settings.rest(), settings.tls());
  }

  @Bean
  S3Server s3Server(
      IngestService.Settings settings,
      ClusterKeys keys,
      Requests requests,
      AuditLog audit,
      MeterRegistry metrics) {
    var recorder = new RequestRecorder(requests, audit, metrics, "hapax.s3.requests", "operation");
    return new S3Server(
        settings.s3(), settings.tls(), settings.s3Domains(), keys, Clock.systemUTC(), recorder);
  }
}
