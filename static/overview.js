// The workspace map: drag or arrows to pan, Ctrl+wheel or + and - to zoom, Enter for details.
const get = (id) => document.getElementById(id)
const NODE = '#chart [role=button]'
const STEPS = { ArrowLeft: [48, 0], ArrowRight: [-48, 0], ArrowUp: [0, 48], ArrowDown: [0, -48] }
let x = 0, y = 0, scale = 1, chosen, drag, moved, isSteered, seenAt = Date.now()

function show() {
  get('sheet').style.transform = `translate(${x}px, ${y}px) scale(${scale})`
  const lit = new Set()
  for (const path of get('sheet').querySelectorAll('path')) {
    const ends = path.dataset.ends.split(' ')
    if (path.toggleAttribute('data-js-on', ends.includes(chosen))) ends.forEach((id) => lit.add(id))
  }
  for (const node of document.querySelectorAll(NODE)) {
    node.toggleAttribute('data-js-on', lit.has(node.id))
    node.ariaExpanded = get(`about-${node.id}`).toggleAttribute('data-js-on', node.id === chosen)
  }
}

function pan(right, down, factor = 1) {
  factor = Math.min(3, Math.max(0.25, scale * factor)) / scale
  x = x * factor + right
  y = y * factor + down
  scale *= factor
  isSteered = true
  show()
}

/** Below `least` the labels are too small to read, so the first project is centred instead. */
function fit(least) {
  const box = get('sheet').getBBox(), { clientWidth, clientHeight } = get('chart')
  const wide = (clientWidth - 48) / box.width, high = (clientHeight - 48) / box.height
  scale = Math.max(least, Math.min(wide, high, clientHeight / 370))
  x = wide < scale ? 0 : -(box.x + box.width / 2) * scale
  y = high < scale ? 0 : -(box.y + box.height / 2) * scale
  show()
}

/** Pans until a node is inside the chart and clear of the details. */
function reveal(node) {
  const inner = node.getBoundingClientRect(), outer = get('chart').getBoundingClientRect()
  const cover = get(`about-${chosen}`)?.getBoundingClientRect()
  if (cover?.top < outer.bottom) outer.width = cover.left - outer.left
  const past = (low, high) => Math.max(0, outer[low] + 16 - inner[low]) + Math.min(0, outer[high] - 16 - inner[high])
  pan(past('left', 'right'), past('top', 'bottom'))
}

function choose(id) {
  const focus = get(id ? `about-${id}` : chosen)
  chosen = id
  show()
  if (id) reveal(get(id))
  focus?.focus()
}

function press(key, node) {
  if (key in STEPS) pan(...STEPS[key])
  else if ('+=-'.includes(key)) pan(0, 0, key === '-' ? 0.8 : 1.25)
  else if (key === '0') fit(0.25), (isSteered = true)
  else if (key === 'Escape' && chosen) choose()
  else if (node && (key === 'Enter' || key === ' ')) choose(node.id === chosen ? undefined : node.id)
  else return false
  return true
}

const on = (type, act, where = '#map') =>
  addEventListener(type, (event) => event.target.closest?.(where) && act(event, event.target.closest(NODE)), { passive: false })
const settle = () => get('sheet') && (isSteered ? show() : fit(0.8))

on('keydown', (event, node) => {
  const isOurs = !event.ctrlKey && !event.metaKey && !event.altKey && (event.key === 'Escape' || !event.target.closest('.about'))
  if (isOurs && get('sheet') && press(event.key, node)) event.preventDefault()
})
on('click', ({ target }) => press(target.closest('[data-key]').dataset.key), '#map [data-key]')
on('click', (_, node) => moved > 4 || press(node ? 'Enter' : 'Escape', node), '#chart')
on('pointerdown', (event) => (drag = !event.button && event, moved = 0), '#chart')
addEventListener('pointermove', (event) => {
  if (!drag || !event.buttons) return (drag = null)
  const right = event.clientX - drag.clientX, down = event.clientY - drag.clientY
  moved += Math.hypot(right, down)
  drag = event
  pan(right, down)
})
on('wheel', (event) => {
  if (!event.ctrlKey && !event.metaKey) return
  event.preventDefault()
  pan(0, 0, event.deltaY > 0 ? 0.92 : 1 / 0.92)
}, '#chart')
on('focusin', (_, node) => reveal(node), `${NODE}:focus-visible`)
addEventListener('htmx:after:swap', settle)
addEventListener('resize', settle)
settle()

// DSH's page cannot hear what happens inside this frame.
for (const type of ['pointerdown', 'keydown']) addEventListener(type, () => {
  if (Date.now() - seenAt < 60_000) return
  seenAt = Date.now()
  fetch(get('map').dataset.presence, { method: 'POST' }).catch(() => {})
})
