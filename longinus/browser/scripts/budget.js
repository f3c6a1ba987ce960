// Things of one sort share a budget of tries that bring nothing. Once it is spent, one in ten is still tried, and
// news brings back those that were spared.

const CHECK_EVERY = 10;

/** @template Thing */
export class Budgets {
  /** @type {Map<string, {vain: number, passed: number, spared: Thing[]}>} */
  #sorts = new Map();
  #size;

  /** @param {number} size the tries in a row that a sort may spend in vain */
  constructor(size) {
    this.#size = size;
  }

  /** @param {string} sort */
  #of(sort) {
    if (!this.#sorts.has(sort)) this.#sorts.set(sort, { vain: 0, passed: 0, spared: [] });
    return this.#sorts.get(sort);
  }

  /**
   * Whether it is to be tried, which counts as in vain until `refill` says otherwise.
   * @param {string} sort
   * @param {Thing} thing
   */
  allows(sort, thing) {
    const budget = this.#of(sort);
    if (budget.vain++ < this.#size || ++budget.passed % CHECK_EVERY === 0) return true;
    budget.spared.push(thing);
    return false;
  }

  /**
   * @param {string} sort
   * @returns {Thing[]} those that are to be tried after all
   */
  refill(sort) {
    const budget = this.#of(sort);
    budget.vain = 0;
    return budget.spared.splice(0);
  }
}
