import assert from "node:assert/strict";
import { createWriteStream, existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { EnvHttpProxyAgent, fetch } from "undici";
import { REPOSITORY } from "../support/toolchain";

const PREFIX = join(REPOSITORY, ".toolchain", "ollama");
const PROGRAM = [
  join(PREFIX, "bin", "ollama"),
  join(PREFIX, "bin", "ollama.exe"),
  join(PREFIX, "Library", "bin", "ollama.exe"),
].find(existsSync);
const SOURCE = "HuggingFaceTB/SmolLM2-135M-Instruct";
const FILES = [
  "config.json",
  "tokenizer.json",
  "tokenizer_config.json",
  "special_tokens_map.json",
  "model.safetensors",
];
const START_TIMEOUT_MS = 120_000;

export const OLLAMA_MODEL = "smollm2";

/** Ollama offers tools only to a model whose template names them, and reads calls in the form that it shows. */
const MODELFILE = `FROM .
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
TEMPLATE """{{- if or .System .Tools }}<|im_start|>system
{{ .System }}{{ range .Tools }}
Tool: {{ .Function.Name }}{{ end }}<|im_end|>
{{ end }}
{{- range .Messages }}{{ if ne .Role "system" }}<|im_start|>{{ if eq .Role "tool" }}user{{ else }}{{ .Role }}{{ end }}
{{ .Content }}{{ if .ToolCalls }}Call {{ range .ToolCalls }}{{ .Function.Name }} {{ .Function.Arguments }}{{ end }}{{ end }}<|im_end|>
{{ end }}{{ end }}<|im_start|>assistant
"""
`;

/** A real Ollama on a port of its own, with a small model and a window of 4,096. It keeps its files in .toolchain. */
export async function startOllama() {
  assert.ok(PROGRAM, "Ollama is not set up. Run this with `npm run test:live`.");
  const home = join(PREFIX, "home");
  mkdirSync(home, { recursive: true });
  const env = { HOME: home, USERPROFILE: home, OLLAMA_MODELS: join(home, "models"), OLLAMA_NO_CLOUD: "1" };
  const server = execa(PROGRAM, ["serve"], {
    env: { ...env, OLLAMA_HOST: "127.0.0.1:0", OLLAMA_CONTEXT_LENGTH: "4096" },
    reject: false,
  });
  const stop = async () => {
    server.kill();
    await server;
  };
  try {
    const host = await new Promise<string>((resolve, reject) => {
      server.stderr.on("data", (line) => {
        const address = /Listening on (\S+)/.exec(line)?.[1];
        if (address) resolve(address);
      });
      void server.then(({ stderr }) => reject(new Error(`Ollama ended:\n${stderr}`)));
      setTimeout(() => reject(new Error("Ollama never said where it listens.")), START_TIMEOUT_MS).unref();
    });
    const ollama = execa({ env: { ...env, OLLAMA_HOST: host }, reject: false });
    if ((await ollama(PROGRAM, ["show", OLLAMA_MODEL])).failed) {
      const folder = await download(join(home, "download"));
      const { failed, stderr } = await ollama(PROGRAM, ["create", OLLAMA_MODEL], { cwd: folder });
      assert.ok(!failed, stripVTControlCharacters(stderr));
      rmSync(folder, { recursive: true });
    }
    return { apiBase: `http://${host}/v1`, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}

async function download(folder: string) {
  mkdirSync(folder, { recursive: true });
  const dispatcher = new EnvHttpProxyAgent();
  for (const file of FILES) {
    const url = `${process.env.HF_ENDPOINT ?? "https://huggingface.co"}/${SOURCE}/resolve/main/${file}`;
    const response = await fetch(url, { dispatcher });
    assert.ok(response.ok && response.body, `${url} answered ${response.status}.`);
    await pipeline(response.body, createWriteStream(join(folder, file)));
  }
  await dispatcher.close();
  writeFileSync(join(folder, "Modelfile"), MODELFILE);
  return folder;
}
