// The month grid: a click on an empty or chosen day adds to it, and keys move the choice.
import { go } from './app.js'

const STEPS = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -7, ArrowDown: 7 }
const offer = () => document.documentElement.toggleAttribute('data-js-ask', window.Notification?.permission === 'default')

document.addEventListener('click', (event) => {
  if (event.target.closest('#allow')) Notification.requestPermission().then(offer)
  const day = event.target.closest('[data-add]')
  if (!day) return
  event.preventDefault()
  htmx.ajax('GET', day.dataset.add, { source: day, target: '#dialog' })
})

addEventListener('keydown', async (event) => {
  const { key, target, altKey, metaKey } = event
  if (!STEPS[key] || altKey || metaKey || !target.matches('.month a')) return
  event.preventDefault()
  const url = new URL(target.href)
  const day = new Date(Date.parse(url.searchParams.get('day')) + STEPS[key] * 864e5).toISOString().slice(0, 10)
  const focus = () => document.getElementById(`d-${day}`)?.focus()
  url.searchParams.set('day', day)
  focus()
  await go(url, { replace: true })
  if (location.href === url.href && !document.querySelector('dialog[open]')) focus()
})

offer()
