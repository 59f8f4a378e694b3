package dev.hapax.ingest;

import dev.hapax.ingest.accounts.AccountRoutes;
import dev.hapax.ingest.accounts.Accounts;
import dev.hapax.ingest.accounts.ZoneRoutes;
import dev.hapax.ingest.auth.AccessKeyRoutes;
import dev.hapax.ingest.auth.Authenticator;
import dev.hapax.ingest.auth.IdentityRoutes;
import dev.hapax.ingest.checkpoint.CheckpointStore;
import dev.hapax.ingest.checkpoint.Checkpointer;
import dev.hapax.ingest.checkpoint.Restorer;
import dev.hapax.ingest.cluster.CatalogClient;
import dev.hapax.ingest.cluster.Cluster;
import dev.hapax.ingest.cluster.ShardClient;
import dev.hapax.ingest.collection.Collector;
import dev.hapax.ingest.collection.Scrubber;
import dev.hapax.ingest.collection.SurplusCollector;
import dev.hapax.ingest.compose.Copier;
import dev.hapax.ingest.compose.Multiparts;
import dev.hapax.ingest.console.ConsoleRoutes;
import dev.hapax.ingest.download.Downloader;
import dev.hapax.ingest.download.SegmentFetcher;
import dev.hapax.ingest.expiry.LifecycleJob;
import dev.hapax.ingest.http.HttpFront;
import dev.hapax.ingest.http.Requests;
import dev.hapax.ingest.http.Router;
import dev.hapax.ingest.jobs.JobAnswers;
import dev.hapax.ingest.jobs.JobBook;
import dev.hapax.ingest.jobs.JobRunner;
import dev.hapax.ingest.keys.ChunkKeyRoutes;
import dev.hapax.ingest.keys.KeyRotation;
import dev.hapax.ingest.keys.OwnerRoutes;
import dev.hapax.ingest.keys.RotationRoutes;
import dev.hapax.ingest.objects.BucketRoutes;
import dev.hapax.ingest.objects.Buckets;
import dev.hapax.ingest.objects.Deleter;
import dev.hapax.ingest.objects.ObjectRoutes;
import dev.hapax.ingest.objects.UploadRoutes;
import dev.hapax.ingest.objects.VersionRoutes;
import dev.hapax.ingest.repair.BackgroundMender;
import dev.hapax.ingest.repair.DamageReports;
import dev.hapax.ingest.repair.Mender;
import dev.hapax.ingest.repair.ShardWork;
import dev.hapax.ingest.s3.ClusterKeys;
import dev.hapax.ingest.s3.S3Watch;
import dev.hapax.ingest.sealed.SessionRoutes;
import dev.hapax.ingest.split.SplitRoutes;
import dev.hapax.ingest.split.Splitter;
import dev.hapax.ingest.status.ClusterGauges;
import dev.hapax.ingest.status.StatsRoutes;
import dev.hapax.ingest.status.StatusRoutes;
import dev.hapax.ingest.tenancy.Admission;
import dev.hapax.ingest.tenancy.AuditLog;
import dev.hapax.ingest.tenancy.TenancyRoutes;
import dev.hapax.ingest.transfer.TransferLimits;
import dev.hapax.ingest.upkeep.Schedule;
import dev.hapax.ingest.upkeep.UpkeepRoutes;
import dev.hapax.ingest.upkeep.UpkeepSettings;
import dev.hapax.ingest.upload.Uploader;
import dev.hapax.ingest.volume.VolumeRequests;
import dev.hapax.ingest.volume.VolumeRoutes;
import dev.hapax.ingest.volume.VolumeStore;
import dev.hapax.s3.S3Server;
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
  CatalogClient.class,
  ShardClient.class,
  Uploader.class,
  SegmentFetcher.class,
  Downloader.class,
  Copier.class,
  Multiparts.class,
  Buckets.class,
  Deleter.class,
  LifecycleJob.class,
  ClusterKeys.class,
  AccessKeyRoutes.class,
  IdentityRoutes.class,
  ConsoleRoutes.class,
  VersionRoutes.class,
  JobBook.class,
  JobRunner.class,
  JobAnswers.class,
  ShardWork.class,
  Mender.class,
  DamageReports.class,
  BackgroundMender.class,
  CheckpointStore.class,
  Checkpointer.class,
  Restorer.class,
  Collector.class,
  SurplusCollector.class,
  Scrubber.class,
  KeyRotation.class,
  Schedule.class,
  Accounts.class,
  ObjectRoutes.class,
  UploadRoutes.class,
  BucketRoutes.class,
  UpkeepRoutes.class,
  RotationRoutes.class,
  AccountRoutes.class,
  ZoneRoutes.class,
  StatsRoutes.class,
  OwnerRoutes.class,
  SessionRoutes.class,
  ChunkKeyRoutes.class,
  VolumeStore.class,
  VolumeRequests.Tools.class,
  VolumeRoutes.class,
  Splitter.class,
  SplitRoutes.class,
  Admission.class,
  TenancyRoutes.class,
  ClusterGauges.class,
  Requests.class,
  S3Watch.class,
  Router.class,
  HttpFront.class
})
class IngestBeans {
  @Bean
  TransferLimits transferLimits() {
    return new TransferLimits(Runtime.getRuntime().maxMemory());
  }

  @Bean
  UpkeepSettings upkeepSettings(IngestService.Settings settings) {
    return settings.upkeep();
  }

  @Bean
  Checkpointer.Grace grace(UpkeepSettings settings) {
    return new Checkpointer.Grace(settings.policy().grace());
  }

  @Bean
  Authenticator authenticator(
      IngestService.Settings settings,
      IngestService.Host host,
      Cluster cluster,
      CatalogClient catalog) {
    return new Authenticator(catalog, cluster, host.adminTokenHash(), settings.oidc());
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
  S3Server s3Server(IngestService.Settings settings, ClusterKeys keys, S3Watch watch) {
    return new S3Server(
        settings.s3(), settings.tls(), settings.s3Domains(), keys, Clock.systemUTC(), watch);
  }
}
