export { Assay } from "./assay";
export { ConfigLoadError } from "../core/config/load-error";
export { AssayError } from "../core/errors";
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
  Difference,
  EnvironmentSnapshot,
  Exported,
  ExportFormat,
  FileChange,
  FreeOptions,
  FreeResult,
  Lineage,
  LineageEdge,
  LineageNode,
  PinFile,
  ProvenanceApi,
  ProvenanceRecord,
  ReplayPlan,
  ReplayProgress,
  ReproduceOptions,
  Reproduction,
  VersionAddress,
  VersionChoice,
} from "./provenance";
export type { RunStream } from "./run-stream";
export type { RuntimeApi } from "./runtime";
export type { ImportedMessage, IngestOptions, SessionsApi } from "./sessions";
export type { StreamEvent, StreamEventType } from "./stream-events";

export type { Hook, HookContext, RunResult, ToolCall, ToolEvent } from "../core/agent/hooks";
export type { ApprovalDecision, ApprovalMode, ApprovalRequest, StopReason } from "../core/agent/status";
export type { ArtifactRef, CellResult, CellStatus } from "../core/cells/cell";
export type { Environment, EnvironmentKind, Language } from "../core/environments/environment";
export type { CellError, Display } from "../core/kernels/execution";
export type {
  EndedReason,
  Generation,
  GenerationOrigin,
  KernelRole,
  ReportedEnvironment,
} from "../core/kernels/generation";
export type { Image, ModelSelector, Usage } from "../core/models/model";
export type { ContextProvider, PersistedTurn, TurnListener, TurnRequest } from "../core/sessions/listeners";
export type { SessionSnapshot } from "../core/sessions/snapshots";
export type { HistoryEntry } from "../core/store/tables/history";
export type { SessionSummary } from "../core/store/tables/sessions";
export type { CheckedNumber } from "../core/transcript/entry";
export type { ContextBlock, Message } from "../core/transcript/message";
export type { CheckpointResult, RestoreResult } from "../core/variables/checkpoints";
export type { Variable } from "../core/variables/inspection";
