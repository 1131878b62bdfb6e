// Lets the child call DSH's models without ever holding a key: a loopback listener behind a token made at launch.
import { randomBytes, timingSafeEqual } from 'node:crypto'
import { once } from 'node:events'
import { createServer } from 'node:http'
import { json } from 'node:stream/consumers'
import { encode } from './payload.js'

const ACTIONS = new Map([
  ['/complete', complete],
  ['/default-route', async (ctx) => ({ route: defaultRoute(ctx) })],
  ['/routes', routes],
])

export async function listenForModelCalls(ctx) {
  const token = randomBytes(32).toString('base64url')
  const expected = Buffer.from(`Bearer ${token}`)
  const server = createServer(async (request, response) => {
    const reply = (status, body) => response.writeHead(status, { 'content-type': 'application/json' }).end(encode(body))
    const given = Buffer.from(request.headers.authorization ?? '')
    if (given.length !== expected.length || !timingSafeEqual(given, expected)) {
      return reply(401, { code: 'FORBIDDEN', error: 'The token is missing or wrong.' })
    }
    const action = ACTIONS.get(request.url)
    if (!action) return reply(404, { code: 'NO_ACTION', error: `There is no ${request.url}.` })
    // A call that nobody waits for any more would still be paid for.
    const abandoned = new AbortController()
    response.on('close', () => abandoned.abort())
    try {
      reply(200, await action(ctx, await json(request), abandoned.signal))
    } catch (error) {
      reply(502, { code: String(error.code ?? 'UNKNOWN'), error: String(error.message) })
    }
  })
  server.on('error', () => {})
  await once(server.listen(0, '127.0.0.1').unref(), 'listening')
  return {
    address: { url: `http://127.0.0.1:${server.address().port}`, token },
    close: () => server.close().closeAllConnections(),
  }
}

function defaultRoute(ctx) {
  const { provider, model } = ctx.get('agentDefaultModel')?.currentSelection() ?? {}
  return provider && model ? { provider, model } : null
}

async function routesOf(ctx, provider) {
  return (await ctx.llm.listModels(provider)).map(({ id }) => ({ provider, model: id }))
}

async function routes(ctx) {
  // A provider that the user has not signed in to cannot list its models, and must not hide the others.
  const lists = await Promise.allSettled(ctx.llm.listProviders().map(({ id }) => routesOf(ctx, id)))
  return { routes: lists.flatMap((list) => list.value ?? []) }
}

/** Never another provider than the one asked for: the prompt may hold words that only that one has seen. */
async function chooseRoute(ctx, provider, model) {
  const usual = defaultRoute(ctx)
  if (provider && model) return { provider, model }
  if (usual && (!provider || provider === usual.provider)) return { ...usual, model: model ?? usual.model }
  const [first] = provider ? await routesOf(ctx, provider) : []
  if (!first) throw Object.assign(new Error('DSH has no model to call.'), { code: 'NO_ADAPTER' })
  return first
}

async function complete(ctx, { system, prompt, max_tokens: maxTokens, provider, model }, signal) {
  const route = await chooseRoute(ctx, provider, model)
  // Left alone, a model thinks at length and at the user's cost. An effort that it lacks is an error.
  const efforts = (await ctx.llm.resolveModelInfo(route.provider, route.model)).reasoning?.efforts ?? []
  const least = ['off', 'none', 'minimal', 'low'].find((id) => efforts.some((effort) => effort.id === id))
  const messages = [{ role: 'user', content: [{ type: 'text', text: prompt }] }]
  const request = { ...route, system, messages, maxTokens, signal, ...(least && { reasoningEffort: least }) }

  const reply = { text: '', cut_short: false, input_tokens: 0, output_tokens: 0 }
  for await (const chunk of ctx.llm.stream(request)) {
    if (chunk.type === 'text-delta') reply.text += chunk.text
    else if (chunk.type === 'usage') {
      const { inputTokens = 0, cacheReadTokens = 0, cacheWriteTokens = 0, outputTokens = 0 } = chunk.usage
      reply.input_tokens = inputTokens + cacheReadTokens + cacheWriteTokens
      reply.output_tokens = outputTokens
    } else if (chunk.type === 'finish') {
      const { kind, failure } = chunk.reason
      if (failure) throw Object.assign(new Error(failure.message), { code: failure.code })
      reply.cut_short = kind === 'max-tokens'
    }
  }
  return reply
}
