// A page is a function of its address: a refresh fetches it again and morphs it, which keeps focus, scroll and drawers.
import { restoreDrafts } from './drafts.js'

const root = document.documentElement
export const app = document.getElementById('app')
const loads = new WeakMap([[app, {}]])
const seen = new WeakSet()
export const all = (selector) => [...document.querySelectorAll(selector)]
const failure = (text) => Object.assign(document.createElement('p'), { className: 'error', role: 'alert', textContent: text })
const isShown = (region) => !region.closest('details:not([open])')
const addressOf = (region) => region.dataset.src ?? location.pathname + location.search

htmx.registerExtension('memory', {
  htmx_before_morph_node(old, { newNode }) {
    if (!loads.has(old) || !newNode.dataset.src) return
    old.dataset.src = newNode.dataset.src
    return false
  },
})

async function fetchInto(region) {
  const address = addressOf(region)
  const response = await fetch(address, { headers: region === app ? {} : { 'HX-Request': 'true' } }).catch(() => {})
  const text = await response?.text().catch(() => {})
  if (address !== addressOf(region) || !region.isConnected) return
  if (region === app ? !text?.includes('<div id="app"') : !response?.ok) {
    if (region === app) return setTimeout(refresh, 2000, app, root.toggleAttribute('data-js-offline', true))
    return region.replaceChildren(failure(text && response.status < 502 ? text : app.dataset.failed))
  }
  if (region === app) root.removeAttribute('data-js-offline')
  const whole = region === app && { select: '#app', swap: 'outerMorph' }
  await htmx.swap({ text, target: region, sourceElement: region, swap: 'innerMorph', ...whole })
}

/** One request at a time for a region, and one more if news came meanwhile. */
export function refresh(region = app) {
  const load = loads.get(region) ?? {}
  loads.set(region, load)
  load.address = addressOf(region)
  load.again = true
  return (load.running ??= (async () => {
    while (await load.again) {
      load.again = false
      await fetchInto(region).catch(console.error)
    }
    load.running = null
  })())
}

/** With no topic, everything. The page comes before its regions, and what is out of sight waits until it shows. */
export async function refreshOn(topic) {
  const followers = all('[data-live]').filter((each) => !topic || each.dataset.live.split(' ').includes(topic))
  const regions = new Set(followers.map((each) => each.closest('[data-src]') ?? app))
  const renew = (region) => (isShown(region) && !document.hidden ? refresh(region) : loads.has(region) && (loads.get(region).address = ''))
  if (regions.delete(app)) await renew(app)
  await Promise.all([...regions].map(renew))
}

export function settle() {
  // Setting either, even to the same value, restyles the whole page.
  if (root.dataset.size !== app.dataset.size) root.dataset.size = app.dataset.size
  if (root.lang !== app.dataset.lang) root.lang = app.dataset.lang
  restoreDrafts()
  for (const form of all('form[data-js-error]:not(:has(> [role=alert]))')) {
    form.insertBefore(failure(form.dataset.jsError), form.querySelector(':scope > .actions')).scrollIntoView({ block: 'nearest' })
  }
  for (const region of all('[data-src]')) if (isShown(region) && loads.get(region)?.address !== addressOf(region)) refresh(region)
  for (const field of all('[data-focus]')) {
    if (seen.has(field)) continue
    seen.add(field)
    field.focus()
    if (field.selectionStart === 0 && field.value.length < 9000) field.selectionStart = field.value.length
  }
}

addEventListener('htmx:after:swap', settle)
addEventListener('toggle', ({ target }) => settle(target.matches('.menu[open]') && target.lastElementChild.scrollIntoView({ block: 'nearest' })), true)
document.addEventListener('visibilitychange', () => document.hidden || (loads.get(app).address === '' ? refresh() : settle()))
