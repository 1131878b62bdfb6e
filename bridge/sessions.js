// Follows DSH's sessions: asks the child for a note before a step, and tells it of each finished turn.
import { Refused } from './child.js'
import { Outbox } from './outbox.js'
import { Calls, fitCall, fitMessage, fitMessages, textOf } from './payload.js'

// A note carries this and nothing else of ours, as DSH refuses to resume a session with fields that it does not know.
const NOTE = 'plugin:memory'
const MISSES_BEFORE_FAULT = 3

export class Sessions {
  /** The language of DSH Web in the browser that spoke last. Only the browser knows it. */
  language

  #ctx
  #child
  #options
  #outbox
  #states = new WeakMap()
  #misses = 0

  constructor(ctx, child, options) {
    this.#ctx = ctx
    this.#child = child
    this.#options = options
    this.#outbox = new Outbox(child)
    ctx.on('agent/pre-step', async (step, next) => {
      const decision = await next()
      const note = await this.#noteFor(step, decision).catch((error) => this.#missed(error, step.signal))
      return note ? { ...decision, messages: [...decision.messages, note] } : decision
    })
    ctx.on('tools/result', (call) => this.#guarded(() => this.#called(call)))
    ctx.on('session/event', (session, event) => this.#guarded(() => this.#happened(session, event)))
  }

  /** Posts on a session's behalf. Its tool calls ride along until one request has succeeded. */
  async ask(agent, route, body, signal) {
    if (!agent) throw new Error('Memory can only be used from a session.')
    const { unsent } = this.#state(agent.session)
    const calls = unsent.list
    const reply = await this.#child.post(route, { ...this.#about(agent.session, agent), calls, ...body }, signal)
    unsent.remove(calls)
    return reply
  }

  flush() {
    return this.#outbox.flush()
  }

  async #noteFor({ agent, messages, step, signal }, decision) {
    if (decision.kind !== 'enter') return
    // DSH ends the turn on these empty steps, and a note would turn one into a request.
    if (!decision.messages.length && (step === 1 || messages.length)) return
    const state = this.#state(agent.session)
    const asked = messages.filter((message) => message.source.kind === 'user')
    if (!asked.length && !state.unsent.waiting && !state.compacted) return

    const patience = state.begun ? this.#options.messageMs : this.#options.firstMessageMs
    state.begun = true
    const notes = agent.session.deriveMessages().filter((message) => message.source?.kind === NOTE)
    const body = { visible: notes.map((note) => note.id) }
    if (asked.length) body.message = fitMessage(textOf(asked.flatMap((message) => message.content)))
    const { id, text } = await this.ask(agent, 'context', body, AbortSignal.any([signal, AbortSignal.timeout(patience)]))
    state.compacted = false
    this.#misses = 0
    // A note without an id would make the session impossible to resume.
    if (!id || !text) return
    return { id, role: 'user', content: [{ type: 'text', text }], source: { kind: NOTE } }
  }

  #missed(error, signal) {
    if (signal.aborted) return
    this.#child.check()
    if (error instanceof Refused) this.#child.report(`A step went on without memory. ${error.message}`)
    else if (++this.#misses === MISSES_BEFORE_FAULT) {
      this.#child.report(`${MISSES_BEFORE_FAULT} steps in a row went on without memory. ${(error.cause ?? error).message}`)
    }
  }

  #called({ agent, name, arguments: args }) {
    if (!agent) return
    const state = this.#state(agent.session)
    const call = fitCall(name, args)
    state.unsent.add(call)
    state.turn?.calls.add(call)
  }

  #happened(session, { type, time, data }) {
    const state = this.#state(session)
    const said = (role, blocks) => {
      const text = textOf(blocks)
      if (text) state.turn?.messages.push({ role, text })
    }
    if (type === 'turn/start') state.turn = { started: time, messages: [], calls: new Calls() }
    else if (type === 'user/message' && data.source.kind === 'user') said('user', data.content)
    else if (type === 'assistant/message') said('assistant', data.message.content)
    else if (type === 'compaction/end') state.compacted = true
    else if (type === 'turn/end' && state.turn) {
      const { started, messages, calls } = state.turn
      state.turn = null
      this.#outbox.add({
        ...this.#about(session),
        model: session.requestHeader()?.config.model,
        turn: data.turn,
        started,
        ended: time,
        reason: data.reason.kind,
        messages: fitMessages(messages),
        calls: calls.list,
      })
    }
  }

  #about(session, agent) {
    return {
      cwd: this.#ctx.get('workingDirectory')?.get(session) ?? session.header.cwd,
      session: session.id,
      origin: session.header.origin === 'subagent' ? 'subagent' : undefined,
      parent: this.#starter(session),
      lang: this.language,
      // The agent's options go stale when the user switches model, so they count only before the first request.
      provider: session.requestHeader()?.config.provider ?? agent?.options.provider,
    }
  }

  /** The user's own session behind a subagent, however deep. A user's fork has a parent too, and is not one. */
  #starter(session) {
    if (session?.header.origin !== 'subagent') return undefined
    const id = session.header.parentSession
    return this.#starter(this.#ctx.get('agents')?.get(id)?.session) ?? id
  }

  #state(session) {
    if (!this.#states.has(session)) {
      this.#states.set(session, { unsent: new Calls(), turn: null, begun: false, compacted: false })
    }
    return this.#states.get(session)
  }

  #guarded(action) {
    try {
      action()
    } catch (error) {
      this.#child.report(`DSH sent an event that the bridge cannot read: ${error.message}`)
    }
  }
}
