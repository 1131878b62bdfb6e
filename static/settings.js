import { go, pickFolder } from './app.js'
import { all } from './live.js'
import { toast } from './toast.js'

const byId = (id) => document.getElementById(id)
const problems = () => all('.setting .error:not(:empty)')
const fieldOf = (error) => byId(error.id.slice(6))

function fill(values) {
  for (const [key, value] of Object.entries(values)) {
    byId(key).value = value
    byId(key).dispatchEvent(new Event('input', { bubbles: true }))
  }
}

addEventListener('click', async ({ target }) => {
  const button = target.closest('button')
  const { browse, place, choose, fill: values } = button?.dataset ?? {}
  if (values) fill(JSON.parse(values))
  if (choose) fill({ [choose]: all('dialog input')[0].value })
  if (!browse) return
  const { id, value, defaultValue } = button.previousElementSibling
  const { path, unavailable } = await pickFolder()
  if (path) fill({ [id]: path })
  if (unavailable) htmx.ajax('GET', `${browse}&path=${encodeURIComponent((value === defaultValue && place) || value)}`, '#dialog')
})

for (const type of ['input', 'reset']) {
  addEventListener(type, ({ target }) => problems().forEach((error) => target.contains(fieldOf(error)) && error.replaceChildren()))
}

addEventListener('htmx:finally:request', async ({ target }) => {
  if (target.id === 'import') target.reset()
  const [error] = target.id === 'settings' ? problems() : []
  if (!error) return
  await go(error.closest('section').dataset.section)
  fieldOf(error).focus()
})

addEventListener('change', (event) => {
  const { files, dataset, form } = event.target
  if (files?.[0]?.size > dataset.limit) event.stopPropagation(), toast(dataset.large), form.reset()
}, true)

addEventListener('memory:change', ({ detail }) => detail.topic === 'update' && byId('output')?.append(`${detail.data.line}\n`))
