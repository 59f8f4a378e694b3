package dev.hapax.protocol;

import dev.hapax.protocol.calls.AcceptedKeys;
import dev.hapax.protocol.calls.AddParts;
import dev.hapax.protocol.calls.AdvanceVolumeTask;
import dev.hapax.protocol.calls.Assemble;
import dev.hapax.protocol.calls.AssembleResult;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.BeginUploadResult;
import dev.hapax.protocol.calls.BeginVolumeTask;
import dev.hapax.protocol.calls.CheckMarks;
import dev.hapax.protocol.calls.CheckMarksResult;
import dev.hapax.protocol.calls.CloseMarkSetResult;
import dev.hapax.protocol.calls.CounterPage;
import dev.hapax.protocol.calls.CreateRoot;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.calls.CreatedRoot;
import dev.hapax.protocol.calls.DeriveCredential;
import dev.hapax.protocol.calls.DerivedCredential;
import dev.hapax.protocol.calls.Description;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FeedResult;
import dev.hapax.protocol.calls.FinishLookup;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.FinishUploadResult;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.Greeting;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.Inspect;
import dev.hapax.protocol.calls.InspectResult;
import dev.hapax.protocol.calls.LoadCounters;
import dev.hapax.protocol.calls.LoadedRoot;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.MakePage;
import dev.hapax.protocol.calls.Mark;
import dev.hapax.protocol.calls.MarkSetId;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.Notes;
import dev.hapax.protocol.calls.OfferWindow;
import dev.hapax.protocol.calls.OpenMarkSet;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.calls.OpenObjectResult;
import dev.hapax.protocol.calls.OpenShard;
import dev.hapax.protocol.calls.Pack;
import dev.hapax.protocol.calls.PackResult;
import dev.hapax.protocol.calls.Pages;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.PlanRead;
import dev.hapax.protocol.calls.PrepareMasks;
import dev.hapax.protocol.calls.PrepareWindow;
import dev.hapax.protocol.calls.PrepareWindowResult;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.calls.ReleaseWindow;
import dev.hapax.protocol.calls.ReleaseWindowResult;
import dev.hapax.protocol.calls.Retag;
import dev.hapax.protocol.calls.RetagResult;
import dev.hapax.protocol.calls.Rewrap;
import dev.hapax.protocol.calls.RewrapResult;
import dev.hapax.protocol.calls.RotateRoot;
import dev.hapax.protocol.calls.SaveCounters;
import dev.hapax.protocol.calls.SealedRoot;
import dev.hapax.protocol.calls.ServeKeys;
import dev.hapax.protocol.calls.SharesNeeded;
import dev.hapax.protocol.calls.StartSession;
import dev.hapax.protocol.calls.StoredEpoch;
import dev.hapax.protocol.calls.SubmitShare;
import dev.hapax.protocol.calls.SweepIndex;
import dev.hapax.protocol.calls.SweepIndexResult;
import dev.hapax.protocol.calls.SweepSegments;
import dev.hapax.protocol.calls.SweepSegmentsResult;
import dev.hapax.protocol.calls.Trace;
import dev.hapax.protocol.calls.TraceResult;
import dev.hapax.protocol.calls.VolumeStep;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.calls.WindowPage;
import dev.hapax.protocol.chunkkeys.KeyReply;
import dev.hapax.protocol.encrypted.ProverKey;
import dev.hapax.protocol.encrypted.Vouch;
import dev.hapax.protocol.encrypted.VouchResult;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.WrappedKey;
import dev.hapax.protocol.shard.Epoch;

/** Everything that a host can ask of an enclave. An enclave answers only its role's calls. */
public final class Calls {
  // Every role

  public static final Call<None, Description> DESCRIBE =
      new Call<>(1, "describe", None.parser(), Description.parser());

  // Every role of a cluster fetches its keys from keymgr, and so does a keymgr replica.

  public static final Call<StartSession, Frame> START_SESSION =
      new Call<>(20, "start-session", StartSession.parser(), Frame.parser());
  public static final Call<Frame, Frame> CONFIRM_SESSION =
      new Call<>(21, "confirm-session", Frame.parser(), Frame.parser());
  public static final Call<Frame, AcceptedKeys> ACCEPT_KEYS =
      new Call<>(22, "accept-keys", Frame.parser(), AcceptedKeys.parser());

  // Ingest and dedup

  /** Ends the session, upload, read, volume task or shard that has this handle. */
  public static final Call<Handle, None> CLOSE =
      new Call<>(37, "close", Handle.parser(), None.parser());

  // Keymgr: the root key. Calls 1, 11 and 14 to 16 never change, since an upgrade sends them to the
  // previous build.

  public static final Call<CreateRoot, CreatedRoot> CREATE_ROOT =
      new Call<>(10, "create-root", CreateRoot.parser(), CreatedRoot.parser());
  public static final Call<SealedRoot, LoadedRoot> LOAD_ROOT =
      new Call<>(11, "load-root", SealedRoot.parser(), LoadedRoot.parser());
  public static final Call<SubmitShare, SharesNeeded> SUBMIT_SHARE =
      new Call<>(17, "submit-share", SubmitShare.parser(), SharesNeeded.parser());
  public static final Call<RotateRoot, CreatedRoot> ROTATE_ROOT =
      new Call<>(19, "rotate-root", RotateRoot.parser(), CreatedRoot.parser());

  // Keymgr: zone and tenant keys

  public static final Call<CreateZone, WrappedKey> CREATE_ZONE =
      new Call<>(12, "create-zone", CreateZone.parser(), WrappedKey.parser());

  /** Takes the key of the tenant's zone. */
  public static final Call<WrappedKey, WrappedKey> CREATE_TENANT =
      new Call<>(13, "create-tenant", WrappedKey.parser(), WrappedKey.parser());

  public static final Call<Rewrap, RewrapResult> REWRAP =
      new Call<>(23, "rewrap", Rewrap.parser(), RewrapResult.parser());
  public static final Call<Greeting, Frame> ACCEPT_SESSION =
      new Call<>(14, "accept-session", Greeting.parser(), Frame.parser());
  public static final Call<Frame, None> ADMIT_SESSION =
      new Call<>(15, "admit-session", Frame.parser(), None.parser());
  public static final Call<ReleaseKeys, Frame> RELEASE_KEYS =
      new Call<>(16, "release-keys", ReleaseKeys.parser(), Frame.parser());

  // Keymgr: the keys of client-encrypted chunks

  public static final Call<ServeKeys, KeyReply> SERVE_KEYS =
      new Call<>(72, "serve-keys", ServeKeys.parser(), KeyReply.parser());
  public static final Call<PrepareMasks, None> PREPARE_MASKS =
      new Call<>(73, "prepare-masks", PrepareMasks.parser(), None.parser());

  // Ingest: clients' sessions

  public static final Call<Greeting, Frame> ACCEPT_CLIENT =
      new Call<>(27, "accept-client", Greeting.parser(), Frame.parser());
  public static final Call<Frame, None> ADMIT_CLIENT =
      new Call<>(28, "admit-client", Frame.parser(), None.parser());
  public static final Call<Frame, Frame> ENROL_PROVER =
      new Call<>(75, "enrol-prover", Frame.parser(), Frame.parser());

  /** Returns the frame that tells a session's client that the catalog has its recipe. */
  public static final Call<Handle, Frame> CONFIRM_STORED =
      new Call<>(26, "confirm-stored", Handle.parser(), Frame.parser());

  // Ingest: credentials and notes

  public static final Call<DeriveCredential, DerivedCredential> DERIVE_CREDENTIAL =
      new Call<>(30, "derive-credential", DeriveCredential.parser(), DerivedCredential.parser());
  public static final Call<Notes, Notes> ENCRYPT_NOTES =
      new Call<>(70, "encrypt-notes", Notes.parser(), Notes.parser());
  public static final Call<Notes, Notes> DECRYPT_NOTES =
      new Call<>(71, "decrypt-notes", Notes.parser(), Notes.parser());

  // Ingest: uploads, copies and multipart completions

  public static final Call<BeginUpload, BeginUploadResult> BEGIN_UPLOAD =
      new Call<>(32, "begin-upload", BeginUpload.parser(), BeginUploadResult.parser());
  public static final Call<Feed, FeedResult> FEED =
      new Call<>(33, "feed", Feed.parser(), FeedResult.parser());

  /** Hashes a closed window. After an OUTDATED refusal, this starts the window again. */
  public static final Call<OfferWindow, Window> OFFER_WINDOW =
      new Call<>(42, "offer-window", OfferWindow.parser(), Window.parser());

  public static final Call<PrepareWindow, PrepareWindowResult> PREPARE_WINDOW =
      new Call<>(74, "prepare-window", PrepareWindow.parser(), PrepareWindowResult.parser());
  public static final Call<Pack, PackResult> PACK =
      new Call<>(34, "pack", Pack.parser(), PackResult.parser());
  public static final Call<MakePage, WindowPage> MAKE_PAGE =
      new Call<>(35, "make-page", MakePage.parser(), WindowPage.parser());

  /** Frees a window's bytes, once the catalog holds its page. */
  public static final Call<ReleaseWindow, ReleaseWindowResult> RELEASE_WINDOW =
      new Call<>(43, "release-window", ReleaseWindow.parser(), ReleaseWindowResult.parser());

  public static final Call<AddParts, Pages> ADD_PARTS =
      new Call<>(45, "add-parts", AddParts.parser(), Pages.parser());
  public static final Call<FinishUpload, FinishUploadResult> FINISH_UPLOAD =
      new Call<>(36, "finish-upload", FinishUpload.parser(), FinishUploadResult.parser());

  // Ingest: reads

  public static final Call<OpenObject, OpenObjectResult> OPEN_OBJECT =
      new Call<>(38, "open-object", OpenObject.parser(), OpenObjectResult.parser());
  public static final Call<PlanRead, Plan> PLAN_READ =
      new Call<>(39, "plan-read", PlanRead.parser(), Plan.parser());
  public static final Call<Assemble, AssembleResult> ASSEMBLE =
      new Call<>(40, "assemble", Assemble.parser(), AssembleResult.parser());

  // Ingest: volumes

  public static final Call<BeginVolumeTask, VolumeStep> BEGIN_VOLUME_TASK =
      new Call<>(78, "begin-volume-task", BeginVolumeTask.parser(), VolumeStep.parser());
  public static final Call<AdvanceVolumeTask, VolumeStep> ADVANCE_VOLUME_TASK =
      new Call<>(79, "advance-volume-task", AdvanceVolumeTask.parser(), VolumeStep.parser());

  // Ingest: collection

  public static final Call<Trace, TraceResult> TRACE =
      new Call<>(48, "trace", Trace.parser(), TraceResult.parser());

  // Dedup: look-ups

  public static final Call<OpenShard, Handle> OPEN_SHARD =
      new Call<>(50, "open-shard", OpenShard.parser(), Handle.parser());
  public static final Call<BeginLookup, Lookup> BEGIN_LOOKUP =
      new Call<>(51, "begin-lookup", BeginLookup.parser(), Lookup.parser());
  public static final Call<FinishLookup, LookupResult> FINISH_LOOKUP =
      new Call<>(52, "finish-lookup", FinishLookup.parser(), LookupResult.parser());

  // Dedup: epochs and counters

  /** Starts an epoch. If the policy keeps the index, it draws the next epoch's key instead. */
  public static final Call<StoredEpoch, Epoch> ROTATE_EPOCH =
      new Call<>(53, "rotate-epoch", StoredEpoch.parser(), Epoch.parser());

  public static final Call<Retag, RetagResult> RETAG =
      new Call<>(65, "retag", Retag.parser(), RetagResult.parser());
  public static final Call<SaveCounters, CounterPage> SAVE_COUNTERS =
      new Call<>(67, "save-counters", SaveCounters.parser(), CounterPage.parser());
  public static final Call<LoadCounters, None> LOAD_COUNTERS =
      new Call<>(68, "load-counters", LoadCounters.parser(), None.parser());

  // Dedup: collection and repair

  public static final Call<OpenMarkSet, None> OPEN_MARK_SET =
      new Call<>(55, "open-mark-set", OpenMarkSet.parser(), None.parser());
  public static final Call<Mark, None> MARK = new Call<>(56, "mark", Mark.parser(), None.parser());
  public static final Call<CheckMarks, CheckMarksResult> CHECK_MARKS =
      new Call<>(59, "check-marks", CheckMarks.parser(), CheckMarksResult.parser());

  /** The first of these calls for a mark set also sweeps the top-k index. */
  public static final Call<SweepIndex, SweepIndexResult> SWEEP_INDEX =
      new Call<>(61, "sweep-index", SweepIndex.parser(), SweepIndexResult.parser());

  public static final Call<SweepSegments, SweepSegmentsResult> SWEEP_SEGMENTS =
      new Call<>(62, "sweep-segments", SweepSegments.parser(), SweepSegmentsResult.parser());
  public static final Call<MarkSetId, CloseMarkSetResult> CLOSE_MARK_SET =
      new Call<>(63, "close-mark-set", MarkSetId.parser(), CloseMarkSetResult.parser());
  public static final Call<Inspect, InspectResult> INSPECT =
      new Call<>(64, "inspect", Inspect.parser(), InspectResult.parser());

  // Prover

  public static final Call<AttestationDocuments, ProverKey> MAKE_PROVER_KEY =
      new Call<>(76, "make-prover-key", AttestationDocuments.parser(), ProverKey.parser());
  public static final Call<Vouch, VouchResult> VOUCH =
      new Call<>(77, "vouch", Vouch.parser(), VouchResult.parser());

  private Calls() {}
}
