// The half of the bridge that runs inside DSH. It starts the Python child and relays; it decides nothing about memory.
// A rejection that escapes from here would end all of DSH, so every promise that is not returned is caught.
import { readFileSync } from 'node:fs'
import { Child } from './child.js'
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
  mountProxy(ctx, child, installed.words)
  child.start()

  // Tools that arrive after a session's first request void the provider's cache, so DSH's start waits for them.
  const registered = child.manifest
    .then((manifest) => disposed || register(ctx, manifest, sessions, child))
    .catch((error) => child.report(`The memory tools could not be registered: ${error.message}`))
  await within(options.startMs, Promise.race([registered, child.firstFailure]))
}

function register(ctx, { section, tools, commands }, sessions, child) {
  const each = (items, add) => {
    for (const item of items) {
      try {
        add(item)
      } catch (error) {
        child.report(`DSH refused ${item.name}; another plugin may have that name. ${error.message}`)
      }
    }
  }

  ctx.systemPrompt.section({ name, order: SECTION_ORDER, text: section, interpolate: false })
  each(tools, (tool) =>
    ctx.tools.register({
      ...tool,
      timeoutMs: TOOL_MS,
      output: { schema: { type: 'string' }, render: (_, text) => [{ type: 'text', text }] },
      async execute(args, { agent, signal }) {
        return (await sessions.ask(agent, `tools/${tool.name}`, { arguments: args ?? {} }, signal)).text
      },
    }),
  )
  ctx.inject(['commands'], (scope) =>
    each(commands, (command) =>
      scope.commands.register({
        name: command.name,
        description: command.description,
        ...(command.hint && { input: { hint: command.hint } }),
        handler: ({ agent, rawInput, signal }) =>
          sessions.ask(agent, `commands/${command.name}`, { input: rawInput.trim() }, signal).then(
            ({ text }) => ({ kind: 'success', text }),
            (error) => ({ kind: 'error', text: error.message }),
          ),
      }),
    ),
  )
}
