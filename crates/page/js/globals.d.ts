import type Axe from "axe-core";

declare global {
  var axe: typeof Axe;
  var webVitals: Record<string, (report: (vital: never) => void, options: object) => void>;
  var pageglassChanges: { element: WeakRef<Element>; time: number }[] | undefined;
  var pageglassFrame: ((kind: "drawn" | "") => void) | undefined;
  var pageglassTools: string | undefined;
  var pageglassWidthChanges: MutationRecord[] | undefined;
  var pageglassApi: {
    elementOf(handle: number): Element;
    elementWithUid(uid: number): Element;
    enterClosedRoot(root: ShadowRoot): void;
    call(name: string, args: never[]): Promise<string>;
    callEach(calls: { script: string | null; name: string; args: never[] | null }[], shared: never[]): Promise<string>;
  };
}
