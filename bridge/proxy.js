// Serves the child's pages under /memory on DSH Web's own address, to those whom DSH Web itself admits.
import { pipeline } from 'node:stream'

const ONE_HOP = ['connection', 'keep-alive', 'upgrade']
// DSH's login stays with DSH, and the child's token with the bridge.
const NOT_SENT = [...ONE_HOP, 'cookie', 'origin', 'expect']
const NOT_RETURNED = [...ONE_HOP, 'transfer-encoding', 'set-cookie']

function without(names, headers) {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)))
}

export function mountProxy(ctx, child, words) {
  ctx.inject(['webServer', 'connection'], (web) => {
    const handler = (request, response) => {
      // DSH checks nothing on a plugin's routes by itself.
      const rejection = web.connection.requestRejection(request)
      if (rejection) response.writeHead(rejection).end()
      else relay(child, request, response).catch((error) => apologise(request, response, words, error))
    }
    web.effect(() => web.webServer.register({ kind: 'prefix', path: '/memory', handler }))
  })
}

async function relay(child, request, response) {
  const gone = new AbortController()
  response.on('close', () => gone.abort())
  const headers = without(NOT_SENT, request.headers)
  const outgoing = await child.open({ method: request.method, path: request.url, headers, signal: gone.signal })
  const slow = setTimeout(() => child.check(), 2000).unref()
  const answer = await new Promise((resolve, reject) => {
    request.pipe(outgoing.on('response', resolve).on('error', reject))
  }).finally(() => clearTimeout(slow))

  const returned = without(NOT_RETURNED, answer.headers)
  const inner = `http://${outgoing.getHeader('host')}`
  if (returned.location?.startsWith(`${inner}/`)) returned.location = returned.location.slice(inner.length)
  response.writeHead(answer.statusCode, returned).flushHeaders()
  pipeline(answer, response, () => request.resume())
}

function apologise(request, response, words, error) {
  if (response.headersSent || response.destroyed) return response.destroy()
  const language = /[?&]lang=zh\b/.test(request.url) ? 'zh' : 'en'
  const headers = { 'content-type': 'text/plain; charset=utf-8', 'x-content-type-options': 'nosniff', refresh: '3' }
  response.writeHead(503, headers).end(`${words[language].unavailable}\n\n${error.message}\n`)
}
