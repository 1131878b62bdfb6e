// Serves the child's pages under /memory on DSH Web's own address, to those whom DSH Web itself admits.
import { pipeline } from 'node:stream'

const ONE_HOP = ['connection', 'keep-alive', 'upgrade']
// DSH's login stays with DSH, and the child's token with the bridge.
const NOT_SENT = [...ONE_HOP, 'cookie', 'origin', 'expect']
const NOT_RETURNED = [...ONE_HOP, 'transfer-encoding', 'set-cookie']

function without(names, headers) {
  return Object.fromEntries(Object.entries(headers).filter(([name]) => !names.includes(name)))
}

function languageOf(request) {
  return /[?&]lang=zh\b/.test(request.url) ? 'zh' : 'en'
}

export function mountProxy(ctx, child, words, onLanguage) {
  ctx.inject(['webServer', 'connection'], (web) => {
    const handler = (request, response) => {
      // DSH checks nothing on a plugin's routes by itself.
      const rejection = web.connection.requestRejection(request)
      if (rejection) response.writeHead(rejection).end()
      else if (request.url.startsWith('/memory/language?')) {
        onLanguage(languageOf(request))
        response.writeHead(204).end()
      } else relay(child, request, response).catch((error) => apologise(request, response, words, error))
    }
    web.effect(() => web.webServer.register({ kind: 'prefix', path: '/memory', handler }))
  })
}

async function relay(child, request, response) {
  const gone = new AbortController()
  response.on('close', () => {
    gone.abort()
    // A refusal can come before the whole request has. The rest is read, or the browser's connection would stall.
    request.unpipe().resume()
  })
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
  pipeline(answer, response, () => {})
}

/** A page that tries again by itself, in the frame's language and colours. */
function apologise(request, response, words, error) {
  if (response.headersSent || response.destroyed) return response.destroy()
  const language = languageOf(request)
  const theme = /[?&]theme=(light|dark)\b/.exec(request.url)?.[1] ?? 'light dark'
  const text = (said) => said.replace(/[&<>]/g, (mark) => `&#${mark.charCodeAt(0)};`)
  const policy = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'self'"
  const headers = { 'content-type': 'text/html; charset=utf-8', 'content-security-policy': policy, refresh: '3' }
  response.writeHead(503, headers).end(`<!doctype html>
<html lang="${language}" style="color-scheme: ${theme}; font: 14px/22px system-ui; text-align: center">
<title>${text(words[language].title)}</title>
<p style="margin: 30vh 24px 8px">${text(words[language].unavailable)}
<p style="margin: 0 24px; opacity: .65; overflow-wrap: anywhere">${text(error.message)}
`)
}
