// The half of the bridge that runs inside DSH. It starts the Python child and relays; it decides nothing about memory.
// A rejection that escapes from here would end all of DSH, so every promise that is not returned is caught.
import { readFileSync } from 'node:fs'
import { Child } from './child.js'
import { offerCommands } from './commands.js'
import { childEnvironment } from './environment.js'
import { listenForModelCalls } from './model.js'
import { mountProxy } from './proxy.js'
import { Sessions } from './sessions.js'
import { within } from './wait.js'

export const name = 'dsh-auto-memory-bridge'
export const inject = ['tools', 'systemPrompt', 'llm']

const DEFAULTS = { messageMs: 300, firstMessageMs: 3000, startMs: 10_000, frozenMs: 10_000 }
// After the guidance for DSH's own tools.
const SECTION_ORDER = 3200
// Some tools wait for several model calls. A frozen child is noticed long before this.
const TOOL_MS = 600_000

export async function apply(ctx, config) {
  const installed = JSON.parse(readFileSync(new URL('installed.json', import.meta.url), 'utf8'))
  const options = { ...DEFAULTS, python: installed.python, ...config }
  const listener = await listenForModelCalls(ctx)
  const child = new Child(options, childEnvironment(ctx), listener.address)
  const sessions = new Sessions(ctx, child, options)
  let disposed = false

  ctx.effect(() => async () => {
    disposed = true
    await sessions.flush()
    listener.close()
    await child.stop()
  })
  const offer = offerCommands(ctx, child, sessions)
  mountProxy(ctx, child, installed.words, (lang) => {
    sessions.language = lang
    child.manifest
      .then(() => child.post('manifest', { lang }))
      .then(({ commands }) => sessions.language === lang && offer(commands))
      .catch(() => {})
  })
  child.start()

  // Tools that arrive after a session's first request void the provider's cache, so DSH's start waits for them.
  const registered = child.manifest
    .then((manifest) => {
      if (disposed) return
      register(ctx, manifest, sessions, child)
      offer(manifest.commands)
    })
    .catch((error) => child.report(`The memory tools could not be registered: ${error.message}`))
  await within(options.startMs, Promise.race([registered, child.firstFailure]))
}

function register(ctx, { section, tools }, sessions, child) {
  ctx.systemPrompt.section({ name, order: SECTION_ORDER, text: section, interpolate: false })
  for (const tool of tools) {
    child.claim(tool.name, () =>
      ctx.tools.register({
        ...tool,
        timeoutMs: TOOL_MS,
        output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
        async execute(args, { agent, signal }) {
          return (await sessions.ask(agent, `tools/${tool.name}`, { arguments: args ?? {} }, signal)).text
        },
      }),
    )
  }
}
