// Also runs in DSH's own page, so it brings its style sheet.
const make = (tag, properties) => Object.assign(document.createElement(tag), properties)
const tray = make('div', { className: 'dsh-memory-toasts', role: 'status' })
document.head.append(make('link', { rel: 'stylesheet', href: new URL('toast.css', import.meta.url) }))
document.body.append(tray)

/** `actions` maps labels to functions. With `seconds: 0` it stays. Returns the function that removes it. */
export function toast(text, { actions = {}, seconds = 6 } = {}) {
  const note = make('div')
  const remove = () => note.remove()
  const expire = () => (note.matches(':hover, :focus-within') ? setTimeout(expire, 1000) : remove())
  note.append(make('span', { textContent: text }))
  for (const [textContent, act] of Object.entries(actions)) {
    note.append(make('button', { textContent, onclick: () => act(remove()) }))
  }
  tray.append(note)
  if (seconds) setTimeout(expire, seconds * 1000)
  return remove
}
