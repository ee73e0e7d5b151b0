import type { VNode } from "preact";
import { useMemo } from "preact/hooks";
import { IconButton } from "../../shared/controls";
import { post } from "../editor";
import { dataUrl, type Picture } from "../../shared/figures/forms";

export function Figure({ picture }: { picture: Picture }): VNode {
  const source = useMemo(() => dataUrl(picture), [picture]);
  return (
    <figure class="figure">
      <img src={source} alt="Figure" onClick={() => post({ type: "open-figure", ...picture })} />
      <FigureActions picture={() => Promise.resolve(picture)} />
    </figure>
  );
}

export function FigureActions({ picture }: { picture: () => Promise<Picture> }): VNode {
  const send = (type: "open-figure" | "save-figure") => () => void picture().then((it) => post({ type, ...it }));
  return (
    <div class="hover-actions">
      <IconButton icon="screen-full" label="Open figure at full size" onClick={send("open-figure")} />
      <IconButton icon="save" label="Save figure" onClick={send("save-figure")} />
    </div>
  );
}
