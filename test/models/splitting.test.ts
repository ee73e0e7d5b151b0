import assert from "node:assert/strict";
import * as fc from "fast-check";
import { ThinkTags } from "../../src/core/models/think-tags";
import { deltaEvent, event } from "../support/model-server";
import { connect } from "./connect";
import { seeded } from "../support/seeded";

const textOf = (...pieces: string[]) =>
  fc.array(fc.constantFrom(...pieces), { maxLength: 24, size: "max" }).map((chosen) => chosen.join(""));
const AWKWARD = ["a", " ", "\n", "\r\n", "é", "数", "🌧", "\u2028", "\ufeff", '"', "\\", "}", "\n\ndata: [DONE]\n\n"];
const cuts = fc.array(fc.nat(), { maxLength: 30, size: "max" });

function cutAt<T extends string | Uint8Array>(whole: T, places: number[]) {
  const ends = [...new Set([...places.map((place) => place % (whole.length + 1)), whole.length])].sort((a, b) => a - b);
  return ends.map((end, index) => whole.slice(ends[index - 1] ?? 0, end) as T);
}

describe("however a reply is split", () => {
  it("into deltas and into bytes, the client assembles what the model wrote", async () => {
    const { ask, server } = await connect([]);
    const written = fc.record({
      reasoning: textOf(...AWKWARD),
      tagged: fc.boolean(),
      text: textOf(...AWKWARD).map((text) => `A${text}`),
      calls: fc.array(
        textOf(...AWKWARD).map((pattern) => JSON.stringify({ pattern })),
        { maxLength: 3 },
      ),
      labelled: fc.boolean(),
    });
    const newlines = fc.constantFrom("\n", "\r\n", "\r");
    const property = fc.asyncProperty(written, newlines, cuts, cuts, async (model, newline, deltaCuts, byteCuts) => {
      const { reasoning, tagged, text, calls, labelled } = model;
      const pieces = (whole: string) => cutAt(whole, deltaCuts.slice(0, 5));
      const deltas = [
        ...(tagged ? [] : pieces(reasoning).map((piece) => ({ reasoning_content: piece }))),
        ...pieces(tagged ? `<think>${reasoning}</think>${text}` : text).map((content) => ({ content })),
        ...calls.flatMap((call, index) =>
          pieces(call).map((piece, at) => ({
            tool_calls: [{ ...(labelled && { index }), function: { name: at ? null : "grep", arguments: piece } }],
          })),
        ),
      ];
      const events = [...deltas.map((delta) => deltaEvent(delta)), deltaEvent({}, "stop")];
      const stream = [...events, event({ usage: { total_tokens: 77 } }), "data: [DONE]\n\n"].join(": wait\n\n");
      server.push({ sse: cutAt(Buffer.from(stream.replaceAll("\n", newline)), byteCuts) });

      const reply = await ask();
      assert.deepEqual(
        [reply.reasoning, reply.text, reply.toolCalls.map((call) => call.arguments), reply.usage.providerTokens],
        [reasoning, text, calls, 77],
      );
    });
    await fc.assert(property, seeded(150));
  });

  it("into single bytes, no character is damaged", async () => {
    const text = AWKWARD.join("");
    const bytes = Buffer.from(deltaEvent({ content: text }, "stop").replaceAll("\n", "\r\n"));
    const { ask } = await connect([{ sse: [...bytes].map((byte) => Uint8Array.of(byte)) }]);
    assert.equal((await ask()).text, text);
  });

  it("any mixture of tags and code divides into the same text and reasoning", async () => {
    const tags = ["<think>", "</think>", "<thinking>", "</thinking>", "[THINK]", "[/THINK]", "<", "</", "<thi", "["];
    const divide = (pieces: string[]) => {
      const divider = new ThinkTags();
      for (const piece of pieces) divider.push(piece);
      divider.end();
      return [divider.text, divider.reasoning];
    };
    const property = fc.property(textOf(...tags, "`", "```", "\n```\n", "\n", " ", "a", "🌧"), cuts, (text, places) => {
      assert.deepEqual(divide(cutAt(text, places)), divide([text]));
    });
    await fc.assert(property, seeded(5000));
  });
});
