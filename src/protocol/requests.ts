// All that a client and the server say to each other. Every value is JSON; nothing is undefined where null can say it.
import type { AgentAddress, AgentKey, ChildStatus } from "./agent";
import type { ApprovalAnswer, PendingApproval } from "./approval";
import type {
  ArtifactFilter,
  ArtifactSummary,
  ArtifactVersion,
  FreeOptions,
  FreePlan,
  FreeResult,
  ProvenanceRecord,
  Target,
  VersionAddress,
  Undone,
  UndoPlan,
} from "./artifact";
import type { CellResult, CellSummary } from "./cell";
import type { Completions, CursorText, Hover, Signature } from "./completion";
import type { Attachment, ConversationView, SessionSummary } from "./conversation";
import type { CurrentEnvironments, Environment, Language } from "./environment";
import type { AssayEvent } from "./events";
import type { Exported, ExportFormat } from "./export";
import type { Usage } from "./usage";
import type { Generation, KernelAddress, LiveKernel } from "./generation";
import type {
  Credentials,
  HostedModelInfo,
  HostedPart,
  HostedPrompt,
  ListedModel,
  ModelChoice,
  ModelConnection,
  ModelSelector,
  ModelTrial,
  ProviderInfo,
} from "./model";
import type { MarkedNumber } from "./number";
import type { Details, Preview } from "./provenance-page";
import type { SavedRecord, SaveOptions } from "./project-record";
import type { Refresh, RefreshProgress, RefreshRequest } from "./refresh";
import type { Difference, ReplayPlan, ReplayProgress, Reproduction } from "./reproduction";
import type { ArrangedQuery, ArrangedWindow, ColumnSummary, SummaryQuery } from "./table";
import type { AgentRow, CellRow, Page, PageRequest, SessionRow } from "./tree-rows";
import type { CheckpointResult, RestoreResult, ValuePath, VariableListing, VariablePage } from "./variables";
import type { CheckName, Diagnosis, Introduction, Overrides, SessionSettings, WorkspaceInfo } from "./workspace";

/** A request's parameters, its result, and what it may report on the way. Any request can be cancelled. */
export interface Method<Params = object, Result = null, Progress = never> {
  params: Params;
  result: Result;
  progress: Progress;
}

type None = Record<string, never>;
type InSession<More = unknown> = { sessionKey: string } & More;
type OfValue<More = unknown> = { kernel: KernelAddress; path: ValuePath } & More;
type AtCursor = { kernel: KernelAddress } & CursorText;
type Pair = Record<"before" | "after", VersionAddress>;

/** What a client asks of the server, which begins them in the order that they were sent. */
export interface Requests {
  /** The first request, which opens the workspace. */
  initialize: Method<Introduction, WorkspaceInfo>;

  /** Does nothing. Like every answer, its own follows all the events that came before. */
  "client/ping": Method<None>;
  /** Replaces all of them: one that is left out follows the config again. */
  "client/configure": Method<Overrides>;
  /** Has the server ask `trust/check` again. */
  "client/trustChanged": Method<None>;
  /** For this client's sessions alone: the workspace's stored choice stays as it is. */
  "client/pinEnvironment": Method<{ nameOrPath: string }>;

  /** A file with a fault rejects, and leaves the config as it was. */
  "workspace/reloadConfig": Method<None>;
  "workspace/updateConfig": Method<{ path: string[]; value: unknown }>;
  "workspace/addDataFolder": Method<{ folder: string }>;
  "workspace/hasSandbox": Method<None, boolean>;
  "workspace/check": Method<{ name: CheckName }, Diagnosis>;
  /** The text with the known secrets masked. */
  "workspace/mask": Method<{ text: string }, string>;
  /** The user wrote this file, so no running cell did. */
  "workspace/noteSave": Method<{ path: string }>;

  /** Most recently used first. */
  "session/list": Method<{ limit?: number }, SessionSummary[]>;
  /** Null for a session that is not stored. */
  "session/get": Method<InSession, SessionSummary | null>;
  /** The conversation as it is after the event `seq`. */
  "session/view": Method<AgentAddress, Sequenced<ConversationView>>;
  "session/settings": Method<InSession, SessionSettings>;
  /** Starts a run and waits for it, or steers the one in progress. A failed run shows as a notice. */
  "session/send": Method<AgentAddress & { text: string; attachments?: Attachment[] }>;
  /** Asks a silent server again, or else carries on from where the last run ended. */
  "session/retry": Method<InSession>;
  /** Replaces an earlier question, and runs from there. */
  "session/rewind": Method<InSession<{ entryId: string; text: string }>>;
  /** Stops a session's work, or one child's. It does not wait for the end. */
  "session/stop": Method<AgentAddress>;
  /** With null, it follows the default again. */
  "session/setModel": Method<InSession<{ selector: ModelSelector | null }>>;
  "session/rename": Method<InSession<{ title: string }>>;
  "session/delete": Method<InSession, boolean>;

  /** The sessions that have delegated, most recently used first. */
  "child/sessions": Method<None, (SessionSummary & { children: number; usage: Usage })[]>;
  /** At every depth, oldest first. */
  "child/list": Method<InSession, ChildStatus[]>;
  "child/get": Method<{ agentId: string }, ChildStatus | null>;

  /** Runs a cell that the user typed. Cancelling interrupts it, which is a result. */
  "cell/run": Method<InSession<{ code: string; language: Language }>, CellResult>;
  "cell/stop": Method<InSession<{ cellId: string }>>;
  /** Brings back the files that it overwrote or deleted, and gives their paths. */
  "cell/planUndo": Method<{ cellId: string }, UndoPlan>;
  "cell/undo": Method<{ cellId: string }, Undone>;
  /** In the whole workspace. With false, a dismissal is taken back. */
  "cell/dismissFinding": Method<{ id: string; dismissed: boolean }>;
  "cell/get": Method<{ cellId: string }, CellSummary | null>;

  /** The live ones, Python's first. No request about kernels or tables starts one. */
  "kernel/list": Method<AgentAddress, { kernels: LiveKernel[]; restorable: boolean }>;
  /** Waits for a running cell. Null when the kernel is gone. */
  "kernel/variables": Method<{ kernel: KernelAddress }, VariableListing | null>;
  "kernel/contents": Method<OfValue<{ start: number }>, VariablePage>;
  /** These three are null at once when the kernel is busy or gone: typing never waits. */
  "kernel/complete": Method<AtCursor, Completions | null>;
  "kernel/hover": Method<AtCursor, Hover | null>;
  "kernel/signature": Method<AtCursor, Signature | null>;
  "kernel/checkpoint": Method<{ kernel: KernelAddress }, CheckpointResult>;
  /** Frees its memory. A root's kernel comes back from its checkpoint at the next cell. */
  "kernel/shutDown": Method<{ kernel: KernelAddress }>;
  "kernel/restart": Method<InSession>;
  "kernel/restore": Method<InSession<{ earlier: boolean }>, RestoreResult>;

  "table/window": Method<OfValue<{ query: ArrangedQuery }>, ArrangedWindow>;
  "table/summary": Method<OfValue<{ query: SummaryQuery }>, ColumnSummary>;
  /** Frees the row orders that an idle kernel keeps for scrolling. */
  "table/release": Method<{ kernel: KernelAddress }>;

  /** Nearest first, with the type of each launcher by its name. */
  "environment/list": Method<{ refresh?: boolean }, { environments: Environment[]; launchers: Record<string, string> }>;
  "environment/current": Method<InSession, CurrentEnvironments>;
  "environment/resolve": Method<{ nameOrPath: string }, Environment>;
  "environment/createVenv": Method<None, Environment>;
  /** It becomes the workspace's choice, and replaces one that the session made itself. */
  "environment/select": Method<InSession<{ environment: Environment }>>;

  "model/choices": Method<None, ModelChoice[]>;
  "model/providers": Method<None, ProviderInfo[]>;
  "model/list": Method<{ provider: string; credentials: Credentials }, ListedModel[]>;
  /** Sends one short request, with a run's tools and settings. */
  "model/test": Method<ModelConnection, ModelTrial>;
  /** Hands the key to the client's `secret/store`, and writes the rest to the config file. */
  "model/save": Method<ModelConnection, ModelSelector>;

  /** `sessionTitle` is null when the session was deleted, or there was none. */
  "artifact/list": Method<ArtifactFilter, (ArtifactSummary & { sessionTitle: string | null })[]>;
  /** For many files at once. It is null for each that is no artifact. */
  "artifact/status": Method<{ paths: string[] }, (ArtifactSummary | null)[]>;
  /** The artifacts that were made from any file, at any distance. */
  "artifact/dependents": Method<{ path: string }, ArtifactSummary[]>;
  "artifact/record": Method<VersionAddress, ProvenanceRecord | null>;
  "artifact/details": Method<Target, Details | null>;
  /** Newest first. */
  "artifact/versions": Method<{ path: string; limit: number }, ArtifactVersion[]>;
  /** The file that holds a version's bytes. */
  "artifact/file": Method<Target, string>;
  /** Of a stored version, or of a file that a replay wrote for that path. */
  "artifact/preview": Method<Target | { path: string; file: string }, Preview>;
  "artifact/compare": Method<Pair, Difference | null>;
  "artifact/compareEnvironments": Method<Pair, Difference[]>;
  /** These two also take the path of a record file. */
  "artifact/plan": Method<VersionAddress, ReplayPlan>;
  "artifact/reproduce": Method<
    VersionAddress & { env?: string; allowOutsideWrites?: boolean; agreedCode?: string[] },
    Reproduction,
    ReplayProgress
  >;
  "artifact/refresh": Method<RefreshRequest, Refresh, RefreshProgress>;
  /** Without an id, the latest. */
  "artifact/undoRefresh": Method<{ refreshId?: string }, Undone>;
  "artifact/export": Method<{ what: VersionAddress | InSession; format: ExportFormat }, Exported>;
  "artifact/exportRecord": Method<Target & { inputs: boolean }, string>;
  "artifact/saveRecord": Method<SaveOptions, SavedRecord>;
  "artifact/restore": Method<Target>;
  "artifact/planFree": Method<FreeOptions, FreePlan>;
  "artifact/free": Method<FreeOptions, FreeResult>;

  /** The numbers of a document as it stands in an editor. Null unless the user chose it, or it shows an artifact. */
  "document/check": Method<{ path: string; text: string }, MarkedNumber[] | null>;
  /** What a cell showed, as plain text. */
  "document/cellOutput": Method<{ cellId: string }, string>;
  "document/choose": Method<{ path: string; checked: boolean }>;

  /** The levels of the Generations tree, a page at a time. */
  "history/sessions": Method<PageRequest, Page<SessionRow>>;
  "history/agents": Method<InSession<PageRequest>, Page<AgentRow>>;
  "history/generations": Method<AgentKey & PageRequest, Page<Generation>>;
  "history/cells": Method<{ generationId: string } & PageRequest, Page<CellRow>>;
}

/** What the server asks of a client. It asks only what the client's `Introduction` says that it answers. */
export interface ClientRequests {
  /** Cancelled when the answer is no longer wanted. */
  "approval/ask": Method<PendingApproval, ApprovalAnswer>;
  /** Whether code may run in this workspace. It is asked at the start, and the answer stands until `client/trustChanged`. */
  "trust/check": Method<None, boolean>;
  /** A provider's API key. It is asked for each model request, and never stored. */
  "secret/get": Method<{ provider: string }, string | null>;
  /** An empty key removes the stored one. */
  "secret/store": Method<{ provider: string; key: string }>;
  /** The editor's interpreter. A change of it wins over the stored choice. */
  "interpreter/current": Method<None, string | null>;
  "interpreter/known": Method<None, string[]>;
  "editorModel/list": Method<None, HostedModelInfo[]>;
  /** The reply arrives as progress. */
  "editorModel/reply": Method<{ modelId: string } & HostedPrompt, null, HostedPart>;
}

/** What the server tells every client, unasked. */
export interface Notifications {
  /** In order, without a gap. */
  events: { events: Sequenced<AssayEvent>[] };
}

/** The events of a workspace are numbered from 1. A view has the number of the last event that it reflects. */
export type Sequenced<T> = T & { seq: number };

/** Fails to compile, and names the request, when one of its values would not survive JSON. */
export type AllJson = Empty<NotJson<Requests & ClientRequests & Notifications>>;
type Empty<Names extends never> = Names;
type NotJson<Table> = { [Name in keyof Table]: Table[Name] extends Json<Table[Name]> ? never : Name }[keyof Table];
type Json<T> = T extends ((...args: never[]) => unknown) | bigint | symbol
  ? never
  : T extends object
    ? { [Key in keyof T]: Json<T[Key]> }
    : T;
