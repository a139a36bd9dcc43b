import type Axe from "axe-core";

declare global {
  var axe: typeof Axe;
  var pageglassChanges: { element: Element; time: number }[] | undefined;
  var pageglassApi: {
    elementOf(handle: number): Element;
    elementWithUid(uid: number): Element;
    call(name: string, args: unknown[]): Promise<string>;
  };
}
