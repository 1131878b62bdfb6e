// Finished turns on their way to the child, in order. They wait here while it is down.
import { Refused } from './child.js'
import { encode } from './payload.js'
import { within } from './wait.js'

const KEPT_BYTES = 32_000_000
const RETRY_MS = 2000
const SERVER_ERRORS_BORNE = 3
// DSH gives a plugin 5 s to end, and the child's own exit needs some of them.
const FLUSH_MS = 3000

export class Outbox {
  #child
  #waiting = []
  #bytes = 0
  #sending = Promise.resolve()
  #retry
  #closed = false

  constructor(child) {
    this.#child = child
    child.onReady = () => this.#send()
  }

  add(turn) {
    const size = encode(turn).length
    if (this.#bytes + size > KEPT_BYTES) {
      this.#child.report('The memory process was away for so long that some turns were not handed to it.')
      return
    }
    this.#bytes += size
    this.#waiting.push({ turn, size, errors: 0 })
    this.#send()
  }

  async flush() {
    this.#closed = true
    await within(FLUSH_MS, this.#send())
  }

  #send() {
    this.#sending = this.#sending.then(() => this.#drain())
    return this.#sending
  }

  async #drain() {
    clearTimeout(this.#retry)
    while (this.#waiting.length) {
      const next = this.#waiting[0]
      try {
        await this.#child.post('turn', next.turn)
      } catch (error) {
        const final = error instanceof Refused && (error.status < 500 || ++next.errors >= SERVER_ERRORS_BORNE)
        if (!final) {
          if (!this.#closed) this.#retry = setTimeout(() => this.#send(), RETRY_MS).unref()
          return
        }
        if (error.status !== 404) this.#child.report(`A finished turn was not taken in. ${error.message}`)
      }
      this.#bytes -= this.#waiting.shift().size
    }
  }
}
