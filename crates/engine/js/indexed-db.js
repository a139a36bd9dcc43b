// Reads and writes an origin's IndexedDB, as the `indexedDB` of Playwright's storage state. Both answer with a string.
() => {
  /** @typedef {{ keyPath?: string, keyPathArray?: string[] }} Keyed */
  /** @typedef {{ key?: any, keyEncoded?: any, value?: any, valueEncoded?: any }} Entry */
  /** @typedef {Keyed & { name: string, unique: boolean, multiEntry: boolean }} Index */
  /** @typedef {Keyed & { name: string, autoIncrement: boolean, indexes: Index[], records: Entry[] }} Store */
  /** @typedef {{ name: string, version: number, stores: Store[] }} Database */

  // A larger database is a cache, and each audited page would have to be given it.
  const MOST_RECORDS = 1000;
  const MOST_CHARACTERS = 1 << 20;
  /** @type {Record<string, any>} */
  const ARRAYS = {
    i8: Int8Array,
    ui8: Uint8Array,
    ui8c: Uint8ClampedArray,
    i16: Int16Array,
    ui16: Uint16Array,
    i32: Int32Array,
    ui32: Uint32Array,
    f32: Float32Array,
    f64: Float64Array,
    bi64: BigInt64Array,
    bui64: BigUint64Array,
  };
  /** @type {Record<string, unknown>} */
  const NAMED = { undefined, null: null, NaN, Infinity, "-Infinity": -Infinity, "-0": -0 };

  /** @type {(bytes: Uint8Array) => string} */
  const toBase64 = (bytes) => btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  /** @type {(text: string) => ArrayBuffer} */
  const fromBase64 = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer;

  /** @type {(value: any, ids?: Map<object, number>) => unknown} */
  function encode(value, ids = new Map()) {
    const name = Object.keys(NAMED).find((name) => Object.is(NAMED[name], value));
    if (name) return { v: name };
    if (typeof value === "bigint") return { bi: String(value) };
    if (typeof value !== "object") return value;
    const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
    if (kind === "Date") return { d: value.toJSON() };
    if (kind === "RegExp") return { r: { p: value.source, f: value.flags } };
    if (kind === "ArrayBuffer") return { ab: { b: toBase64(new Uint8Array(value)) } };
    const k = Object.keys(ARRAYS).find((short) => ARRAYS[short].name === kind);
    if (k) return { ta: { k, b: toBase64(new Uint8Array(value.buffer, value.byteOffset, value.byteLength)) } };
    if (ids.has(value)) return { ref: ids.get(value) };
    const id = ids.size + 1;
    ids.set(value, id);
    const inner = (/** @type {unknown} */ part) => encode(part, ids);
    if (kind === "Array") return { id, a: Array.from(value, inner) };
    if (kind === "Set") return { id, s: Array.from(value, inner) };
    if (kind === "Map") return { id, m: [...value].map(([k, v]) => ({ k: inner(k), v: inner(v) })) };
    if (kind === "Object") return { id, o: Object.entries(value).map(([k, v]) => ({ k, v: inner(v) })) };
    throw new Error(`it holds a ${kind}`);
  }

  /** @type {(form: any, made?: Map<number, unknown>) => any} */
  function decode(form, made = new Map()) {
    if (typeof form !== "object" || form === null) return form;
    if ("v" in form) return NAMED[form.v];
    if ("ref" in form) return made.get(form.ref);
    if ("bi" in form) return BigInt(form.bi);
    if ("d" in form) return new Date(form.d ?? NaN);
    if ("r" in form) return new RegExp(form.r.p, form.r.f);
    if ("e" in form) return Object.assign(new Error(form.e.m), { name: form.e.n, stack: form.e.s });
    if ("ab" in form) return fromBase64(form.ab.b);
    if ("ta" in form) return new ARRAYS[form.ta.k](fromBase64(form.ta.b));
    /** @type {any} */
    const whole = form.a ? [] : form.s ? new Set() : form.m ? new Map() : form.o && {};
    if (!whole) throw new TypeError("a value of an unknown kind");
    made.set(form.id, whole);
    for (const part of form.a ?? []) whole.push(decode(part, made));
    for (const part of form.s ?? []) whole.add(decode(part, made));
    for (const { k, v } of form.m ?? []) whole.set(decode(k, made), decode(v, made));
    for (const { k, v } of form.o ?? []) Object.defineProperty(whole, k, { value: decode(v, made), enumerable: true });
    return whole;
  }

  /** @type {<T>(request: IDBRequest<T>) => Promise<T>} */
  const outcome = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
      request.addEventListener("blocked", () => reject(new DOMException("", "an open page uses an older version")));
    });

  /** @type {(keyed: { keyPath: string | string[] | null }) => Keyed} */
  const pathOf = ({ keyPath }) =>
    typeof keyPath === "string" ? { keyPath } : keyPath ? { keyPathArray: [...keyPath] } : {};

  /** @type {(store: IDBObjectStore) => Promise<Store>} */
  async function readStore(store) {
    const indexes = [...store.indexNames].map((name) => {
      const index = store.index(name);
      return { name, ...pathOf(index), unique: index.unique, multiEntry: index.multiEntry };
    });
    if ((await outcome(store.count())) > MOST_RECORDS) throw new Error(`a store has over ${MOST_RECORDS} records`);
    const [keys, values] = await Promise.all([outcome(store.getAllKeys()), outcome(store.getAll())]);
    const records = values.map((value, at) => ({
      ...(store.keyPath === null && { keyEncoded: encode(keys[at]) }),
      valueEncoded: encode(value),
    }));
    return { name: store.name, ...pathOf(store), autoIncrement: store.autoIncrement, indexes, records };
  }

  /** @type {(name: string) => Promise<Database>} */
  async function readDatabase(name) {
    const database = await outcome(indexedDB.open(name));
    try {
      const stores = [];
      for (const store of database.objectStoreNames) {
        stores.push(await readStore(database.transaction(store).objectStore(store)));
      }
      if (JSON.stringify(stores).length > MOST_CHARACTERS) throw new Error("it is over 1 MB");
      return { name, version: database.version, stores };
    } finally {
      database.close();
    }
  }

  /** @type {(saved: Database) => Promise<void>} */
  async function writeDatabase({ name, version, stores }) {
    const present = (await indexedDB.databases()).find((own) => own.name === name);
    const opening = indexedDB.open(name, Math.max(version, present?.version ?? 0));
    opening.onupgradeneeded = () => {
      for (const { name, autoIncrement, keyPath, keyPathArray, indexes = [] } of stores) {
        if (opening.result.objectStoreNames.contains(name)) continue;
        const store = opening.result.createObjectStore(name, { autoIncrement, keyPath: keyPathArray ?? keyPath });
        for (const index of indexes) store.createIndex(index.name, index.keyPathArray ?? index.keyPath ?? "", index);
      }
    };
    const database = await outcome(opening);
    try {
      for (const { name, records } of stores) {
        const transaction = database.transaction(name, "readwrite");
        for (const { key, keyEncoded, value, valueEncoded } of records) {
          transaction.objectStore(name).put(value ?? decode(valueEncoded), key ?? decode(keyEncoded));
        }
        await new Promise((resolve, reject) => {
          transaction.oncomplete = resolve;
          transaction.onabort = () => reject(transaction.error);
        });
      }
    } finally {
      database.close();
    }
  }

  return {
    async read() {
      const [saved, unsaved] = [/** @type {Database[]} */ ([]), /** @type {string[]} */ ([])];
      // A browser that denies an origin its databases has none to save.
      for (const { name = "" } of await indexedDB.databases().catch(() => [])) {
        await readDatabase(name).then(
          (database) => saved.push(database),
          (error) => unsaved.push(`${name} (${error.message})`),
        );
      }
      return JSON.stringify([saved, unsaved]);
    },

    /** Empty, or what went wrong. An error's message may quote a secret, so only its name is told. */
    async write(/** @type {string} */ json) {
      for (const database of JSON.parse(json)) {
        try {
          await writeDatabase(database);
        } catch (error) {
          return `${database?.name} (${/** @type {Error | null} */ (error)?.name})`;
        }
      }
      return "";
    },
  };
};
