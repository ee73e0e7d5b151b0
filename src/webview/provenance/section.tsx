import type { ComponentChildren, VNode } from "preact";

export function Section(props: { title: string; aside?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <section aria-label={props.title}>
      <div class="section-title row">
        <h2 class="grow">{props.title}</h2>
        {props.aside}
      </div>
      {props.children}
    </section>
  );
}

/** Named values. One that is empty is left out. */
export function Fields({ fields }: { fields: Record<string, ComponentChildren> }): VNode {
  return (
    <dl class="fields">
      {Object.entries(fields)
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <>
            <dt class="muted">{name}</dt>
            <dd>{value}</dd>
          </>
        ))}
    </dl>
  );
}
