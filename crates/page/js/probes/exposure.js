// What any script on the page can read, by name and by shape. No value leaves here.

const JWT = /\beyJ[\w-]{6,}\.[\w-]{6,}\./;
const ONE_LONG_WORD = /^"?(Bearer )?(?=.*[a-z])[\w.~+/=-]{8,}"?$/i;
const WRAPPED_TOKEN = /"(access|refresh|id|auth)_?token\\?"\s*:\s*\\?"[\w.~+/=-]{8,}/i;

/**
 * A sandboxed or opaque origin refuses both storage and cookies.
 * @type {<Item>(read: () => Item[]) => Item[]}
 */
function unlessDenied(read) {
  try {
    return read().slice(0, 200);
  } catch {
    return [];
  }
}

export const exposure = () => ({
  stored: /** @type {const} */ (["localStorage", "sessionStorage"]).flatMap((area) =>
    unlessDenied(() => Object.entries(window[area])).map(([key, value]) => ({
      area,
      key: key.slice(0, 200).toWellFormed(),
      holds_jwt: JWT.test(value.slice(0, 1e5)),
      is_opaque: value.length < 4096 && ONE_LONG_WORD.test(value) && !/^"?(\d{4}-\d\d-|[a-z]{1,13}"?$)/i.test(value),
      wraps_token: WRAPPED_TOKEN.test(value.slice(0, 1e5)),
    })),
  ),
  cookies: unlessDenied(() => document.cookie.split("; "))
    .filter((cookie) => /=./.test(cookie))
    .map((cookie) => cookie.split("=")[0].toWellFormed()),
});
