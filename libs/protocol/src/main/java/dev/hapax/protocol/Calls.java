package dev.hapax.protocol;

import dev.hapax.protocol.calls.AddParts;
import dev.hapax.protocol.calls.AdvanceVolumeTask;
import dev.hapax.protocol.calls.AskClient;
import dev.hapax.protocol.calls.Asked;
import dev.hapax.protocol.calls.Assemble;
import dev.hapax.protocol.calls.Assembled;
import dev.hapax.protocol.calls.BeginCompose;
import dev.hapax.protocol.calls.BeginLookup;
import dev.hapax.protocol.calls.BeginUpload;
import dev.hapax.protocol.calls.BeginVolumeTask;
import dev.hapax.protocol.calls.Begun;
import dev.hapax.protocol.calls.CheckToken;
import dev.hapax.protocol.calls.CheckpointBox;
import dev.hapax.protocol.calls.CounterPage;
import dev.hapax.protocol.calls.CreateRoot;
import dev.hapax.protocol.calls.CreateZone;
import dev.hapax.protocol.calls.CreatedRoot;
import dev.hapax.protocol.calls.Description;
import dev.hapax.protocol.calls.Fed;
import dev.hapax.protocol.calls.Feed;
import dev.hapax.protocol.calls.FinishCompose;
import dev.hapax.protocol.calls.FinishLookup;
import dev.hapax.protocol.calls.FinishUpload;
import dev.hapax.protocol.calls.Finished;
import dev.hapax.protocol.calls.Frame;
import dev.hapax.protocol.calls.Greeting;
import dev.hapax.protocol.calls.Handle;
import dev.hapax.protocol.calls.InEpoch;
import dev.hapax.protocol.calls.Inspect;
import dev.hapax.protocol.calls.Inspected;
import dev.hapax.protocol.calls.IssueCredential;
import dev.hapax.protocol.calls.IssuedCredential;
import dev.hapax.protocol.calls.LoadedRoot;
import dev.hapax.protocol.calls.Lookup;
import dev.hapax.protocol.calls.LookupResult;
import dev.hapax.protocol.calls.MakePage;
import dev.hapax.protocol.calls.MarkSetInput;
import dev.hapax.protocol.calls.MarkSetOutput;
import dev.hapax.protocol.calls.None;
import dev.hapax.protocol.calls.Notes;
import dev.hapax.protocol.calls.OpenMarkSet;
import dev.hapax.protocol.calls.OpenObject;
import dev.hapax.protocol.calls.OpenShard;
import dev.hapax.protocol.calls.Opened;
import dev.hapax.protocol.calls.Pack;
import dev.hapax.protocol.calls.Packed;
import dev.hapax.protocol.calls.Pages;
import dev.hapax.protocol.calls.Plan;
import dev.hapax.protocol.calls.PlanRead;
import dev.hapax.protocol.calls.PrepareMasks;
import dev.hapax.protocol.calls.ReleaseKeys;
import dev.hapax.protocol.calls.Released;
import dev.hapax.protocol.calls.Retagged;
import dev.hapax.protocol.calls.Rewrap;
import dev.hapax.protocol.calls.Rewrapped;
import dev.hapax.protocol.calls.RotateRoot;
import dev.hapax.protocol.calls.SealedRoot;
import dev.hapax.protocol.calls.ServeKeys;
import dev.hapax.protocol.calls.SharesNeeded;
import dev.hapax.protocol.calls.StartSession;
import dev.hapax.protocol.calls.SubmitShare;
import dev.hapax.protocol.calls.Trace;
import dev.hapax.protocol.calls.Traced;
import dev.hapax.protocol.calls.VolumeStep;
import dev.hapax.protocol.calls.Window;
import dev.hapax.protocol.calls.WindowOfUpload;
import dev.hapax.protocol.calls.WindowPage;
import dev.hapax.protocol.chunkkeys.KeyReply;
import dev.hapax.protocol.encrypted.ProverKey;
import dev.hapax.protocol.encrypted.Vouch;
import dev.hapax.protocol.encrypted.Vouched;
import dev.hapax.protocol.keys.AttestationDocuments;
import dev.hapax.protocol.keys.WrappedKey;
import dev.hapax.protocol.shard.Epoch;

/** Everything that a host can ask of an enclave. An enclave answers only its role's calls. */
public final class Calls {
  // Every role

  public static final Call<None, Description> DESCRIBE =
      new Call<>(1, "describe", None.parser(), Description.parser());

  // Every role in a cluster: getting keys

  /** Towards keymgr. A keymgr replica does this too, to get the root key. */
  public static final Call<StartSession, Frame> START_SESSION =
      new Call<>(20, "start-session", StartSession.parser(), Frame.parser());

  public static final Call<Frame, Frame> CONFIRM_SESSION =
      new Call<>(21, "confirm-session", Frame.parser(), Frame.parser());
  public static final Call<Frame, None> ACCEPT_KEYS =
      new Call<>(22, "accept-keys", Frame.parser(), None.parser());

  // Keymgr: the root key

  public static final Call<CreateRoot, CreatedRoot> CREATE_ROOT =
      new Call<>(10, "create-root", CreateRoot.parser(), CreatedRoot.parser());
  public static final Call<SealedRoot, LoadedRoot> LOAD_ROOT =
      new Call<>(11, "load-root", SealedRoot.parser(), LoadedRoot.parser());
  public static final Call<SubmitShare, SharesNeeded> SUBMIT_SHARE =
      new Call<>(17, "submit-share", SubmitShare.parser(), SharesNeeded.parser());

  /** After the root has come from shares or a peer. */
  public static final Call<None, SealedRoot> SEAL_ROOT =
      new Call<>(18, "seal-root", None.parser(), SealedRoot.parser());

  public static final Call<RotateRoot, CreatedRoot> ROTATE_ROOT =
      new Call<>(19, "rotate-root", RotateRoot.parser(), CreatedRoot.parser());

  // Keymgr: zone and tenant keys

  public static final Call<CreateZone, WrappedKey> CREATE_ZONE =
      new Call<>(12, "create-zone", CreateZone.parser(), WrappedKey.parser());

  /** Takes the key of the tenant's zone. */
  public static final Call<WrappedKey, WrappedKey> CREATE_TENANT =
      new Call<>(13, "create-tenant", WrappedKey.parser(), WrappedKey.parser());

  public static final Call<Rewrap, Rewrapped> REWRAP =
      new Call<>(23, "rewrap", Rewrap.parser(), Rewrapped.parser());
  public static final Call<Greeting, Frame> ACCEPT_SESSION =
      new Call<>(14, "accept-session", Greeting.parser(), Frame.parser());
  public static final Call<Frame, None> ADMIT_SESSION =
      new Call<>(15, "admit-session", Frame.parser(), None.parser());
  public static final Call<ReleaseKeys, Frame> RELEASE_KEYS =
      new Call<>(16, "release-keys", ReleaseKeys.parser(), Frame.parser());

  // Keymgr: chunk keys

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

  /** Once the catalog has the recipe: the frame that tells a session's client so. */
  public static final Call<Handle, Frame> CONFIRM_STORED =
      new Call<>(26, "confirm-stored", Handle.parser(), Frame.parser());

  public static final Call<Handle, None> CLOSE_CLIENT =
      new Call<>(29, "close-client", Handle.parser(), None.parser());

  // Ingest: credentials and notes

  public static final Call<IssueCredential, IssuedCredential> ISSUE_CREDENTIAL =
      new Call<>(30, "issue-credential", IssueCredential.parser(), IssuedCredential.parser());
  public static final Call<CheckToken, None> CHECK_TOKEN =
      new Call<>(31, "check-token", CheckToken.parser(), None.parser());
  public static final Call<Notes, Notes> SEAL_NOTES =
      new Call<>(70, "seal-notes", Notes.parser(), Notes.parser());
  public static final Call<Notes, Notes> OPEN_NOTES =
      new Call<>(71, "open-notes", Notes.parser(), Notes.parser());

  // Ingest: uploads

  public static final Call<BeginUpload, Begun> BEGIN_UPLOAD =
      new Call<>(32, "begin-upload", BeginUpload.parser(), Begun.parser());
  public static final Call<Feed, Fed> FEED = new Call<>(33, "feed", Feed.parser(), Fed.parser());

  /** Hashes a closed window. If the catalog refuses its page, this starts it again. */
  public static final Call<WindowOfUpload, Window> OFFER_WINDOW =
      new Call<>(42, "offer-window", WindowOfUpload.parser(), Window.parser());

  public static final Call<AskClient, Asked> ASK_CLIENT =
      new Call<>(74, "ask-client", AskClient.parser(), Asked.parser());
  public static final Call<Pack, Packed> PACK =
      new Call<>(34, "pack", Pack.parser(), Packed.parser());
  public static final Call<MakePage, WindowPage> MAKE_PAGE =
      new Call<>(35, "seal-window", MakePage.parser(), WindowPage.parser());

  /** When the catalog holds its page: the window's bytes go. */
  public static final Call<WindowOfUpload, Released> RELEASE_WINDOW =
      new Call<>(43, "release-window", WindowOfUpload.parser(), Released.parser());

  public static final Call<FinishUpload, Finished> FINISH_UPLOAD =
      new Call<>(36, "finish-upload", FinishUpload.parser(), Finished.parser());
  public static final Call<Handle, None> CLOSE_UPLOAD =
      new Call<>(37, "close-upload", Handle.parser(), None.parser());

  // Ingest: reads

  public static final Call<OpenObject, Opened> OPEN_OBJECT =
      new Call<>(38, "open-object", OpenObject.parser(), Opened.parser());
  public static final Call<PlanRead, Plan> PLAN_READ =
      new Call<>(39, "plan-read", PlanRead.parser(), Plan.parser());
  public static final Call<Assemble, Assembled> ASSEMBLE =
      new Call<>(40, "assemble", Assemble.parser(), Assembled.parser());
  public static final Call<Handle, None> CLOSE_READ =
      new Call<>(41, "close-read", Handle.parser(), None.parser());

  // Ingest: copies and multipart uploads

  public static final Call<BeginCompose, Begun> BEGIN_COMPOSE =
      new Call<>(44, "begin-compose", BeginCompose.parser(), Begun.parser());
  public static final Call<AddParts, Pages> ADD_PARTS =
      new Call<>(45, "add-parts", AddParts.parser(), Pages.parser());
  public static final Call<FinishCompose, Finished> FINISH_COMPOSE =
      new Call<>(46, "finish-compose", FinishCompose.parser(), Finished.parser());
  public static final Call<Handle, None> CLOSE_COMPOSE =
      new Call<>(47, "close-compose", Handle.parser(), None.parser());

  // Ingest: volumes

  public static final Call<BeginVolumeTask, VolumeStep> BEGIN_VOLUME_TASK =
      new Call<>(78, "begin-volume-task", BeginVolumeTask.parser(), VolumeStep.parser());
  public static final Call<AdvanceVolumeTask, VolumeStep> ADVANCE_VOLUME_TASK =
      new Call<>(79, "advance-volume-task", AdvanceVolumeTask.parser(), VolumeStep.parser());
  public static final Call<Handle, None> CLOSE_VOLUME_TASK =
      new Call<>(80, "close-volume-task", Handle.parser(), None.parser());

  // Ingest: collection and checkpoints

  public static final Call<Trace, Traced> TRACE =
      new Call<>(48, "trace", Trace.parser(), Traced.parser());
  public static final Call<CheckpointBox, CheckpointBox> SEAL_CHECKPOINT =
      new Call<>(24, "seal-checkpoint", CheckpointBox.parser(), CheckpointBox.parser());
  public static final Call<CheckpointBox, CheckpointBox> OPEN_CHECKPOINT =
      new Call<>(25, "open-checkpoint", CheckpointBox.parser(), CheckpointBox.parser());

  // Dedup: look-ups

  public static final Call<OpenShard, Handle> OPEN_SHARD =
      new Call<>(50, "open-shard", OpenShard.parser(), Handle.parser());
  public static final Call<BeginLookup, Lookup> BEGIN_LOOKUP =
      new Call<>(51, "begin-lookup", BeginLookup.parser(), Lookup.parser());
  public static final Call<FinishLookup, LookupResult> FINISH_LOOKUP =
      new Call<>(52, "finish-lookup", FinishLookup.parser(), LookupResult.parser());
  public static final Call<Handle, None> CLOSE_SHARD =
      new Call<>(54, "close-shard", Handle.parser(), None.parser());

  // Dedup: epochs and counters

  /** Starts an epoch or, where the index is kept, draws the key of the next one anew. */
  public static final Call<InEpoch, Epoch> ROTATE_EPOCH =
      new Call<>(53, "rotate-epoch", InEpoch.parser(), Epoch.parser());

  public static final Call<InEpoch, Retagged> RETAG =
      new Call<>(65, "retag", InEpoch.parser(), Retagged.parser());

  /** Once the whole index has been tagged again. */
  public static final Call<InEpoch, Epoch> SWITCH_EPOCH =
      new Call<>(66, "switch-epoch", InEpoch.parser(), Epoch.parser());

  public static final Call<InEpoch, CounterPage> SAVE_COUNTERS =
      new Call<>(67, "save-counters", InEpoch.parser(), CounterPage.parser());
  public static final Call<InEpoch, None> LOAD_COUNTERS =
      new Call<>(68, "load-counters", InEpoch.parser(), None.parser());

  // Dedup: collection and repair

  public static final Call<OpenMarkSet, None> OPEN_MARK_SET =
      new Call<>(55, "open-survey", OpenMarkSet.parser(), None.parser());
  public static final Call<MarkSetInput, MarkSetOutput> MARK =
      new Call<>(56, "mark", MarkSetInput.parser(), MarkSetOutput.parser());
  public static final Call<MarkSetInput, MarkSetOutput> PIN_PAGES =
      new Call<>(57, "pin-pages", MarkSetInput.parser(), MarkSetOutput.parser());
  public static final Call<MarkSetInput, MarkSetOutput> MARK_SOUND =
      new Call<>(58, "mark-sound", MarkSetInput.parser(), MarkSetOutput.parser());
  public static final Call<MarkSetInput, MarkSetOutput> CHECK_MARKS =
      new Call<>(59, "check-marks", MarkSetInput.parser(), MarkSetOutput.parser());
  public static final Call<MarkSetInput, MarkSetOutput> SWEEP_TOP_K =
      new Call<>(60, "sweep-top-k", MarkSetInput.parser(), MarkSetOutput.parser());
  public static final Call<MarkSetInput, MarkSetOutput> SWEEP_INDEX =
      new Call<>(61, "sweep-index", MarkSetInput.parser(), MarkSetOutput.parser());
  public static final Call<MarkSetInput, MarkSetOutput> SWEEP_SEGMENTS =
      new Call<>(62, "sweep-segments", MarkSetInput.parser(), MarkSetOutput.parser());
  public static final Call<MarkSetInput, MarkSetOutput> CLOSE_MARK_SET =
      new Call<>(63, "close-survey", MarkSetInput.parser(), MarkSetOutput.parser());
  public static final Call<Inspect, Inspected> INSPECT =
      new Call<>(64, "inspect", Inspect.parser(), Inspected.parser());

  // Prover

  public static final Call<AttestationDocuments, ProverKey> MAKE_PROVER_KEY =
      new Call<>(76, "make-prover-key", AttestationDocuments.parser(), ProverKey.parser());
  public static final Call<Vouch, Vouched> VOUCH =
      new Call<>(77, "vouch", Vouch.parser(), Vouched.parser());

  private Calls() {}
}
