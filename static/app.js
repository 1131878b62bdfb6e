// Links, filters, actions and dialogs for every panel, and the conversation with DSH around the frame.
import { keep, recall } from './drafts.js'
import { all, app, refresh, refreshOn, settle } from './live.js'
import { listen } from './stream.js'
import { toast } from './toast.js'

const root = document.documentElement
const { view } = root.dataset
const framed = parent !== window
const dialog = document.getElementById('dialog')
const say = (type) => parent.postMessage({ type: `dsh-memory:${type}` }, location.origin)
const cwdOf = (url) => new URLSearchParams(url.search).get('cwd')
const isElsewhere = (url) => url.pathname !== location.pathname || cwdOf(url) !== (cwdOf(location) ?? cwdOf(url))
let picked, undo, dropToast, dialogAddress

/** Within a panel only the content changes. In a frame, DSH's Back button is left alone. */
export async function go(address, { replace = framed, top, typed } = {}) {
  const url = new URL(address, location)
  if (isElsewhere(url)) return replace ? location.replace(url) : location.assign(url)
  history[replace || url.href === location.href ? 'replaceState' : 'pushState'](null, '', url)
  root.toggleAttribute('data-js-busy', true)
  await refresh()
  root.toggleAttribute('data-js-busy', false)
  if (!typed) all('form[data-filter]').forEach((form) => form.reset())
  if (top) scrollTo(0, 0)
  reveal()
}

/** Gives `{path}`, or `{unavailable: true}` where the host has no native picker. */
export function pickFolder() {
  return framed ? new Promise((resolve) => say('pick-folder', (picked = resolve))) : Promise.resolve({ unavailable: true })
}

function reveal() {
  const target = document.getElementById(location.hash.slice(1))
  for (let drawer = target; (drawer = drawer?.closest('details')); drawer = drawer.parentNode) drawer.open = true
  target?.scrollIntoView({ block: 'nearest' })
  target?.focus({ preventScroll: true })
}

function announce(text, address) {
  dropToast?.()
  undo = address ? () => htmx.ajax('POST', address, { source: app, swap: 'none' }) : null
  dropToast = toast(text, undo ? { actions: { [app.dataset.undo]: undo }, seconds: 12 } : {})
}

function complain({ request }, text) {
  const { form } = request
  if (!form?.isConnected || !form.querySelector('textarea, input:not([type=hidden], [type=checkbox])')) return announce(text)
  form.querySelector(':scope > [role=alert]')?.remove()
  form.dataset.jsError = text
  settle()
}

async function finish({ sourceElement, request }, news) {
  const row = sourceElement.closest('li')
  const near = [row, row?.nextElementSibling, row?.previousElementSibling, document.getElementById('main')]
  if (request.form?.matches('[data-draft], [data-reset]')) request.form.reset()
  if (dialog.contains(sourceElement)) dialog.close(document.forms.bulk?.reset())
  request.form?.removeAttribute('data-js-error')
  if (news.go && isElsewhere(new URL(news.go, location))) return go(news.go, keep('news', news))
  if (news.message) announce(news.message, news.undo)
  if (news.go) go(news.go, { replace: true })
  await refreshOn()
  // The button that had the focus may have gone with its row.
  if (document.activeElement === document.body) near.find((each) => each?.isConnected && each.hasAttribute('tabindex'))?.focus({ preventScroll: true })
}

addEventListener('htmx:after:request', (event) => {
  const { ctx } = event.detail
  const { status, headers } = ctx.response
  const news = headers.get('Memory-Done')
  if (news) finish(ctx, JSON.parse(news))
  else if (status > 501) complain(ctx, app.dataset.failed)
  else if (status >= 400 && !headers.get('Content-Type')?.includes('html')) complain(ctx, ctx.text)
  else return ctx.target === dialog && ctx.request.method === 'GET' && (dialogAddress = ctx.request.action)
  event.preventDefault()
})
addEventListener('htmx:error', ({ detail }) => detail.ctx && complain(detail.ctx, app.dataset.failed))
// A second click must not send the same thing twice.
addEventListener('htmx:config:request', (event) => event.detail.ctx.request.method === 'POST' && event.target.matches('.htmx-request:is(button, [data-draft], .acts)') && event.preventDefault())
addEventListener('htmx:before:settle', ({ target }) => target === dialog && !dialog.open && dialog.showModal())
dialog.addEventListener('close', () => dialog.open || dialog.replaceChildren())

addEventListener('htmx:confirm', (event) => {
  const { ctx, issueRequest, dropRequest } = event.detail
  const box = document.getElementById('confirm')
  event.preventDefault()
  box.querySelector('p').textContent = ctx.confirm
  box.returnValue = ''
  box.onclose = () => (box.returnValue ? issueRequest() : dropRequest())
  box.showModal()
})

function closeMenu(menu) {
  if (menu.contains(document.activeElement)) menu.firstElementChild.focus({ preventScroll: true })
  menu.open = false
}

addEventListener('click', (event) => {
  const { target } = event
  for (const menu of all('.menu[open]')) if (!menu.contains(target) || target.closest('a, button')) closeMenu(menu)
  if (target.closest('[data-discard]')) target.closest('form').reset()
  if (target.matches('[data-all]')) for (const box of all('[form=bulk][name=entry]')) box.checked = target.checked
  if (target.closest('dialog [data-close]')) dialog.close()
  const link = target.closest('a[href^="/memory/"]:not([download], [target])')
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey) return
  event.preventDefault()
  dialog.close()
  go(link.getAttribute('href'), { top: link.matches('[data-top]') })
})
addEventListener('focusin', ({ target }) => all('.menu[open]').forEach((menu) => menu.contains(target) || target.contains(menu) || closeMenu(menu)))

function filter(event) {
  const form = event.target.form ?? event.target
  if (!form.matches('form[data-filter]') || event.isComposing) return
  event.preventDefault()
  if (!form.checkValidity()) return
  const url = new URL(form.getAttribute('action'), location)
  for (const [name, value] of new FormData(form, event.submitter)) value ? url.searchParams.set(name, value) : url.searchParams.delete(name)
  go(url, { replace: true, typed: true })
}
for (const type of ['input', 'compositionend', 'submit']) addEventListener(type, filter)

addEventListener('keydown', ({ key, target, ctrlKey, metaKey, isComposing }) => {
  if (isComposing) return
  if (key === 'Enter' && (ctrlKey || metaKey)) target.form?.requestSubmit()
  if (key === 'z' && (ctrlKey || metaKey) && !target.matches('textarea, input')) undo?.()
  if (key !== 'Escape') return
  const [menu] = all('.menu[open]')
  if (menu) closeMenu(menu)
  else if (target.form?.matches(':not([data-js-dirty]):has([data-escape])')) target.form.querySelector('[data-escape]').click()
  else if (framed && !all('dialog[open]').length) say('escape')
})
addEventListener('popstate', () => go(location.href))

function follow({ session, cwd, lang, theme, tokens }) {
  root.dataset.theme = theme
  for (const [name, value] of Object.entries(tokens ?? {})) root.style.setProperty(name, value)
  const url = new URL(location)
  const before = recall(`host:${view}`)
  // A project chosen in the switcher stands until DSH moves to another.
  const moved = before && before.cwd !== cwd
  if (moved) url.search = `view=${view}`
  keep(`host:${view}`, { cwd })
  for (const [name, value] of Object.entries({ session, lang, theme, cwd: moved && cwd })) value && url.searchParams.set(name, value)
  if (url.search !== location.search) go(url, { replace: true })
}

addEventListener('message', ({ origin, source, data }) => {
  if (origin !== location.origin || source !== parent) return
  if (data?.type === 'dsh-memory:host') follow(data)
  if (data?.type === 'dsh-memory:folder') picked?.(data)
})

/** DSH always opens the first panel. Someone who only glanced at the chat comes back to where they were. */
function resume() {
  const place = recall(`place:${view}`)
  const cwd = cwdOf(location)
  if (framed && !document.referrer.includes('/memory/')) {
    const returns = place && recall(`host:${view}`)?.cwd === cwd && (place.dirty || Date.now() - place.at < 600_000)
    keep(`host:${view}`, { cwd })
    if (!returns) return
    keep('resume', place)
    if (place.href !== location.href) return location.replace(place.href)
  }
  const left = recall('resume')
  keep('resume', null)
  if (left) scrollTo(0, left.scrollY)
  if (left?.dialog) htmx.ajax('GET', left.dialog, { target: dialog })
}

addEventListener('pagehide', () => {
  const dirty = all('[data-js-dirty]').length
  keep(`place:${view}`, { href: location.href, at: Date.now(), scrollY, dirty, dialog: dialog.open && dialogAddress })
})

listen((change) => {
  const { topic, old } = change
  dispatchEvent(new CustomEvent('memory:change', { detail: change }))
  if (topic !== 'online' && topic !== 'offline') return refreshOn(topic)
  root.toggleAttribute('data-js-offline', topic === 'offline')
  // Anything may have changed while this page was not listening.
  if (topic === 'online' && !(old && 'jsLive' in root.dataset)) refreshOn().then(() => (root.dataset.jsLive = ''))
})

if (!framed) import('./host.js').then(({ start }) => start({ language: () => root.lang }))
settle()
reveal()
resume()
// Left to the server, the project would change whenever another one is written to.
if (!cwdOf(location) && app.dataset.cwd) {
  const url = new URL(location)
  url.searchParams.set('cwd', app.dataset.cwd)
  history.replaceState(null, '', url)
}
const news = recall('news')
keep('news', null)
if (news?.message) announce(news.message, news.undo)
