// Runs in DSH's own page and in standalone panels, so that a reminder shows wherever the user is.
import { listen } from './stream.js'
import { toast } from './toast.js'

const NOTIFIED = 'dsh-memory:notified'
const ask = (path, method) => fetch(new URL(`../${path}`, import.meta.url), { method }).then((reply) => reply.json()).catch(() => {})

export function start({ language, mark, open }) {
  const shown = new Map()
  let turn = 0
  let seenAt = 0
  const style = Object.assign(document.createElement('link'), { rel: 'stylesheet', href: new URL('host.css', import.meta.url) })
  if (open) document.head.append(style)

  function show(waiting) {
    const wanted = new Map(waiting.map((each) => [JSON.stringify(each), each]))
    for (const [key, remove] of shown) if (!wanted.has(key)) shown.delete(key, remove())
    for (const [key, { title, detail, actions }] of wanted) {
      if (shown.has(key)) continue
      const act = (path) => () => ask(path, 'POST').then(() => shown.delete(key)).then(update)
      const buttons = Object.fromEntries(Object.entries(actions).map(([label, path]) => [label, act(path)]))
      shown.set(key, toast([title, detail].filter(Boolean).join(open ? '\n' : ' · '), { actions: buttons, seconds: 0 }))
    }
  }

  // Once for the whole browser, however many tabs it has.
  function notify(waiting) {
    const before = localStorage.getItem(NOTIFIED) ?? ''
    localStorage.setItem(NOTIFIED, waiting.map(({ id }) => id))
    for (const { id, title, detail } of waiting) {
      if (before.includes(id)) continue
      new Notification(title, { body: detail, tag: id }).onclick = () => open?.(focus())
    }
  }

  async function update() {
    const mine = ++turn
    const waiting = await ask(`calendar/reminders?lang=${language()}`)
    if (!waiting || mine !== turn) return
    show(waiting)
    if (window.Notification?.permission === 'granted') notify(waiting)
  }

  function greet() {
    if (Date.now() - seenAt < 60_000) return
    seenAt = Date.now()
    ask('overview/presence', 'POST').then((reply) => reply && mark?.(reply.mark))
  }

  const stop = listen(({ topic, data, old }) => {
    if (topic === 'welcome') mark?.(!data.seen)
    if (['reminder', 'calendar', 'settings', 'online'].includes(topic) && !(old && turn)) update()
  })
  const inputs = ['pointerdown', 'keydown']
  inputs.forEach((type) => addEventListener(type, greet, true))
  greet()
  return () => {
    turn++
    stop()
    show([])
    style.remove()
    inputs.forEach((type) => removeEventListener(type, greet, true))
  }
}
