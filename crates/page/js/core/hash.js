// Numbers that tell whether something has changed, without saying what it is.

/** @type {(numbers: number[]) => number} */
export const hashOf = (numbers) => numbers.reduce((hash, number) => (Math.imul(hash, 31) + number + 1) >>> 0, 7);

/** @type {(text: string) => number} */
export const hashOfText = (text) => hashOf(Array.from(text, (letter) => letter.codePointAt(0) ?? 0));
