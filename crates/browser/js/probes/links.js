// Where the page leads, for a crawl.

import { matchingAny } from "./concealed.js";

export const links = () =>
  matchingAny(["a[href]:not([download]),area[href]"])
    .filter((link) => link instanceof HTMLAnchorElement || link instanceof HTMLAreaElement)
    .slice(0, 20000)
    .map((link) => ({
      url: link.href.toWellFormed(),
      text: `${link.textContent?.slice(0, 80)} ${link.ariaLabel ?? ""} ${link.title}`.toWellFormed(),
      acts: link.matches("[data-method],[data-turbo-method],[data-confirm]"),
    }));
