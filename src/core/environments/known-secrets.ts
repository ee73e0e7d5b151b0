// Which values are secrets. Masking a user's name or a port would garble results, so being in `.env` is not enough.
import { readFileSync, statSync } from "node:fs";
import { unescape } from "node:querystring";
import { join } from "node:path";
import { Mask, urlPasswords, type Secret } from "../../base/mask";
import type { Config } from "../config/config";
import { interpolate, readDotenv } from "./dotenv-file";
import type { Machine } from "./machine";

const FILES = [".env", ".env.local", ".env.development", ".env.production", ".envrc", ".Renviron"];
const MAX_FILE_BYTES = 1_000_000;

const SECRET_NAME =
  /(PASSW(OR)?D|PASSPHRASE|SECRET|TOKEN|(API|ACCESS|PRIVATE|SECRET|LICENSE)_?KEY|CREDENTIALS?|AUTHORIZATION|COOKIE|(^|_)(PASS|PW|PAT)|_PWD)(_|\d*$)/;
/** Such as `SORT_KEY`. The value decides. */
const DOUBTFUL_NAME = /(^|_)(KEY|AUTH|SALT|SIG|SIGNATURE|WEBHOOK)(_|\d*$)/;
const ABOUT_A_SECRET = /_(FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|PORT|USER|USERNAME|NAME|TYPE|LIMIT|LENGTH|RATE)$/;
const SWITCH_OR_PATH = /^(true|false|yes|no|on|off|none|null|[01])$|^(~|\.{0,2})\/[\w. -]+\/[\w./ -]*$|^[a-z]:\\/i;
const STOCK_PASSWORD = /^(password|postgres|postgresql|database|changeme|anonymous|administrator|username)$/i;
/** In a connection string or a URL's query. */
const SETTING = /(?:^|[\s;?&])(password|pwd|token|access_token|api_?key|sig|AccountKey)=([^\s;&]+)/gi;

interface Sources {
  workspace: string;
  config: () => Config;
  machine: Machine;
}

/** The secrets of one client. One that has been seen stays known, since old output may hold it after it is changed. */
export class KnownSecrets {
  readonly #secrets = new Map<string, Secret>();
  readonly #fileVersions = new Map<string, string>();
  #config: Config | undefined;
  #mask: Mask | undefined;

  constructor(private readonly sources: Sources) {
    this.learn(sources.machine.variables);
  }

  /** For the config and the files as they are now. */
  get mask(): Mask {
    const { workspace, config, machine } = this.sources;
    if (this.#config !== config()) this.#readConfig((this.#config = config()));
    for (const path of [...FILES.map((name) => join(workspace, name)), join(machine.home, ".Renviron")]) {
      this.#readFile(path);
    }
    return (this.#mask ??= new Mask([...this.#secrets.values()]));
  }

  /** With `private`, these come from a place for secrets, where a random value is one under any name. */
  learn(variables: Record<string, string>, options = { private: false }): void {
    const entries = Object.entries(variables);
    const isSecret = ([name, value]: [string, string]): boolean => holdsSecret(name, value, options.private);
    const ordinary = new Set(entries.filter((entry) => !isSecret(entry)).map(([, value]) => value));
    const add = (name: string, value: string): void => {
      const key = `${name}=${value}`;
      if (this.#secrets.has(key)) return;
      this.#secrets.set(key, { name, value, isOrdinary: ordinary.has(value) || looksOrdinary(value) });
      this.#mask = undefined;
    };
    for (const [name, value] of entries) {
      if (isSecret([name, value])) add(name, value.replace(/^(Bearer|Basic|Token) /i, ""));
      for (const password of urlPasswords(value))
        for (const form of [password, unescape(password)]) add("password", form);
      for (const [, setting = "", given = ""] of value.matchAll(SETTING)) add(setting, given);
    }
  }

  #readConfig({ providers, tools, launchers }: Config): void {
    const visit = (name: string, value: unknown): void => {
      if (typeof value === "string") this.learn({ [name]: value });
      else if (Array.isArray(value)) for (const [at, item] of value.entries()) visit(flagOf(value[at - 1]), item);
      else if (value && typeof value === "object") for (const [key, item] of Object.entries(value)) visit(key, item);
    };
    // Local servers take stand-in keys, such as "lm-studio".
    const real = Object.values(providers).map(({ apiKey = "", ...rest }) =>
      apiKey.length < 12 ? rest : { apiKey, rest },
    );
    visit("", [real, tools.mcpServers, launchers]);
  }

  #readFile(path: string): void {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      const version = `${stats?.mtimeMs} ${stats?.size}`;
      if (!stats?.isFile() || stats.size > MAX_FILE_BYTES || this.#fileVersions.get(path) === version) return;
      const declared: Record<string, string> = {};
      for (const { name, value } of readDotenv(readFileSync(path)).assignments) {
        declared[name] = interpolate(value ?? "", (other) => declared[other] ?? this.sources.machine.variables[other]);
      }
      this.learn(declared, { private: true });
      this.#fileVersions.set(path, version);
    } catch {
      // A file that Assay cannot read, its kernels cannot read either.
    }
  }
}

function holdsSecret(name: string, value: string, isPrivate: boolean): boolean {
  const spelled = name
    .replace(/([a-z])([A-Z])/g, "$1_$2")
    .replace(/\W/g, "_")
    .toUpperCase();
  if (value.trim() === "" || SWITCH_OR_PATH.test(value) || ABOUT_A_SECRET.test(spelled)) return false;
  if (SECRET_NAME.test(spelled)) return true;
  if (DOUBTFUL_NAME.test(spelled))
    return value.length >= 12 && /\d/.test(value) && !/^[a-z]+(_[a-z]+|_\d+)*\d?$/.test(value);
  return isPrivate && /^[\w+/=.-]+$/.test(value) && /(?=[a-z]*\d)(?=\d*[a-z])[a-z\d]{20}/i.test(value);
}

function looksOrdinary(value: string): boolean {
  return value.length < 6 || /^([\d.]{1,11}|[a-z]{1,7})$/i.test(value) || STOCK_PASSWORD.test(value);
}

/** The name that a command's argument has from the one before it. */
function flagOf(previous: unknown): string {
  return typeof previous === "string" ? (/^--([\w-]+)$/.exec(previous)?.[1] ?? "") : "";
}
