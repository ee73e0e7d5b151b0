export { Assay } from "./assay";
export { ConfigLoadError } from "../core/config/load-error";
export { AssayError } from "../base/errors";
export { RunError } from "./run-error";
export {
  STREAM_EVENT_REASONING_COMPLETED,
  STREAM_EVENT_REASONING_DELTA,
  STREAM_EVENT_RUN_COMPLETED,
  STREAM_EVENT_RUN_FAILED,
  STREAM_EVENT_RUN_STARTED,
  STREAM_EVENT_TEXT_COMPLETED,
  STREAM_EVENT_TEXT_DELTA,
  STREAM_EVENT_TOOL_COMPLETED,
  STREAM_EVENT_TOOL_FAILED,
  STREAM_EVENT_TOOL_STARTED,
  STREAM_EVENT_TYPES,
} from "./stream-events";

export type { EnvironmentsApi } from "./environments";
export type { KernelsApi } from "./kernels";
export type { MemoryApi } from "./memory";
export type { AssayOptions, ExecuteOptions, KernelOptions, RestoreOptions, RunOptions, SessionOption } from "./options";
export type {
  ArtifactEnvironment,
  ArtifactFilter,
  ArtifactInput,
  ArtifactSummary,
  ArtifactVersion,
  Attribution,
  ContentState,
  EnvironmentSnapshot,
  FileChange,
  FreeOptions,
  FreePlan,
  FreeResult,
  Undone,
  UndoPlan,
  ProvenanceRecord,
  VersionAddress,
  VersionChoice,
} from "../protocol/artifact";
export type { ArtifactState, Reason } from "../protocol/artifact-state";
export type { Difference, ReplayPlan, ReplayProgress, ReproduceOptions, Reproduction } from "../protocol/reproduction";
export type { Exported, ExportFormat, PinFile } from "../protocol/export";
export type { Lineage, LineageEdge, LineageNode } from "../protocol/lineage";
export type {
  ChangedNumber,
  FailedCell,
  Refresh,
  RefreshedFile,
  RefreshOptions,
  RefreshProgress,
} from "../protocol/refresh";
export type { ProvenanceApi } from "./provenance";
export type { RunStream } from "./run-stream";
export type { RuntimeApi } from "./runtime";
export type { ImportedMessage, IngestOptions, SessionsApi } from "./sessions";
export type { StreamEvent, StreamEventType } from "./stream-events";

export type { Hook, HookContext, RunResult, ToolCall, ToolEvent } from "../core/agent/hooks";
export type { ApprovalDecision, ApprovalMode, ApprovalRequest } from "../protocol/approval";
export type { StopReason } from "../protocol/agent";
export type { ArtifactRef, CellResult, CellStatus } from "../protocol/cell";
export type { Finding, FindingKind, RecordedFinding } from "../protocol/finding";
export type { FindingChoice, FindingsApi } from "./findings";
export type { RowStep } from "../protocol/row-step";
export type { Environment, EnvironmentKind, Language } from "../protocol/environment";
export type { CellError, Display, SavedFigure } from "../protocol/cell";
export type {
  EndedReason,
  Generation,
  GenerationOrigin,
  KernelRole,
  ReportedEnvironment,
} from "../protocol/generation";
export type { Image, ModelSelector } from "../protocol/model";
export type { Usage } from "../protocol/usage";
export type { ContextProvider, PersistedTurn, TurnListener, TurnRequest } from "../core/sessions/listeners";
export type { SessionSnapshot } from "../core/sessions/snapshots";
export type { HistoryEntry } from "../core/store/tables/history";
export type { SessionSummary } from "../protocol/conversation";
export type { CheckedNumber, DocumentNumber, NumberStatus } from "../protocol/number";
export type { ContextBlock, Message } from "../protocol/message";
export type { CheckpointResult, RestoreResult } from "../protocol/variables";
export type { Variable } from "../protocol/variables";
export type { Review, SavedRecord, SaveOptions, Verification, VerifyOptions } from "../protocol/project-record";
export type { QuotedNumber } from "../protocol/cell";
