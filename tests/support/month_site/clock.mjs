// A DSH plugin that moves DSH's own clock, which dates each turn.
import { readFileSync } from 'node:fs'

export function apply() {
  const real = Date.now
  Date.now = () => real() + Math.round(1000 * readFileSync(`${process.env.DSH_MEMORY_TEST_CLOCK}/offset`, 'utf8'))
}
