// Keeps what is sent to the child well formed and under its limit of 4 MB a request.
const MESSAGE_CHARS = 100_000
const VALUE_CHARS = 2000
const CALL_BYTES = 32_000
const CALLS_BYTES = 1_000_000
const TURN_BYTES = 2_500_000

/** JSON as bytes. Half of a surrogate pair, which cutting can leave, is not text to Python. */
export function encode(value) {
  return Buffer.from(JSON.stringify(value, (_, item) => (typeof item === 'string' ? item.toWellFormed() : item)))
}

export function textOf(blocks) {
  return blocks
    .filter((block) => block.type === 'text')
    .map((block) => block.text)
    .join('\n')
}

/** Cuts from the middle: after a long paste, the question or the last word on it comes at either end. */
function shorten(text, chars) {
  if (text.length <= chars) return text
  const half = Math.floor((chars - 3) / 2)
  return half > 0 ? `${text.slice(0, half)}\n…\n${text.slice(-half)}` : ''
}

export function fitMessage(text) {
  return shorten(text, MESSAGE_CHARS)
}

export function fitMessages(messages) {
  let fitted = messages
  for (let chars = TURN_BYTES; chars > 1 && encode(fitted).length > TURN_BYTES; chars = Math.floor(chars / 2)) {
    fitted = messages.map(({ role, text }) => ({ role, text: shorten(text, chars) }))
  }
  return fitted
}

/** A tool call as the child is told of it. Its arguments are an object, whatever the model sent. */
export function fitCall(name, args) {
  const cut = (_, item) => (typeof item === 'string' ? item.slice(0, VALUE_CHARS) : item)
  const fields = args?.constructor === Object ? Object.entries(JSON.parse(JSON.stringify(args, cut))) : []
  let room = CALL_BYTES
  const kept = fields.filter((field) => {
    const bytes = encode(field).length
    return bytes <= room && (room -= bytes) >= 0
  })
  return { name, arguments: Object.fromEntries(kept) }
}

/** Calls in order of arrival. Past the limit the oldest go, but never a tool's first, so no tool is lost from view. */
export class Calls {
  #sizes = new Map()
  #bytes = 0

  get list() {
    return [...this.#sizes.keys()]
  }

  get waiting() {
    return this.#sizes.size > 0
  }

  add(call) {
    const size = encode(call).length
    this.#sizes.set(call, size)
    this.#bytes += size
    const seen = new Set()
    for (const old of this.#sizes.keys()) {
      if (this.#bytes <= CALLS_BYTES) break
      if (seen.has(old.name)) this.remove([old])
      seen.add(old.name)
    }
  }

  remove(calls) {
    for (const call of calls) {
      this.#bytes -= this.#sizes.get(call) ?? 0
      this.#sizes.delete(call)
    }
  }
}
