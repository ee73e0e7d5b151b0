import { quoteCommand } from "../../../base/shell";
import type { Launch, LaunchRequest } from "./launcher";
import { startProcess } from "./process";
import { bootstrapCommand, remoteLaunch, type FarSide } from "./remote";

/** A program that carries a command, with its standard input and output, to some other place. */
export interface Transport {
  command: string[];
  /** It hands what follows to a shell. */
  shell?: boolean;
  /** Added to the program's own variables. */
  variables?: Record<string, string>;
  /** A credential among its arguments, to be kept out of its messages, which the model reads. */
  secret?: string;
  remedy?: string;
}

const REMEDY = 'Check the launcher\'s command and its python. A command that goes through a shell needs "shell": true.';

export function launchCommand(transport: Transport, farSide: FarSide, request: LaunchRequest): Launch {
  const { secret, remedy = REMEDY } = transport;
  const variables = { ...request.python.variables, ...transport.variables };
  const process = startProcess(through(transport, bootstrapCommand(farSide)), { variables, cwd: request.workspace });
  const ended = process.ended.then(({ how, diagnostics }) => ({
    how,
    diagnostics: secret === undefined ? diagnostics : diagnostics.replaceAll(secret, "***"),
  }));
  return remoteLaunch({ ...process, ended }, farSide, request, remedy);
}

export function through({ command, shell }: Transport, words: string[]): string[] {
  return [...command, ...(shell ? [quoteCommand(words)] : words)];
}

/** An option that is there only if it has a value. */
export function option(name: string, value: string | number | undefined): string[] {
  return value === undefined ? [] : [`--${name}=${value}`];
}
