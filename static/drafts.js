// What is typed into a `form[data-draft]` lives in the tab's storage, because DSH destroys the frame on leaving it.
export const recall = (key) => JSON.parse(sessionStorage.getItem(`dsh-memory:${key}`))
export const keep = (key, value) =>
  value ? sessionStorage.setItem(`dsh-memory:${key}`, JSON.stringify(value)) : sessionStorage.removeItem(`dsh-memory:${key}`)

const keyOf = (form) => `draft:${document.getElementById('app').dataset.project}:${form.dataset.draft}`
const fields = (form) => [...form.elements].filter((field) => field.name && !field.matches('button, [type=file]'))
const ticks = (field) => field.matches('[type=checkbox], [type=radio]')
const nameOf = (field) => (ticks(field) ? `${field.name}=${field.value}` : field.name)
const part = (field) => (ticks(field) ? 'checked' : 'value')

function isChanged(field) {
  if (field.options) return field.selectedIndex !== Math.max(0, [...field.options].findIndex((each) => each.defaultSelected))
  return ticks(field) ? field.checked !== field.defaultChecked : field.value !== field.defaultValue
}

function note(form) {
  const dirty = form.toggleAttribute('data-js-dirty', fields(form).some(isChanged))
  // Hidden fields say which version the draft began from.
  const kept = fields(form).filter((field) => field.type === 'hidden' || isChanged(field))
  keep(keyOf(form), dirty && Object.fromEntries(kept.map((field) => [nameOf(field), field[part(field)]])))
}

export function restoreDrafts() {
  for (const form of document.querySelectorAll('form[data-draft]')) {
    const draft = recall(keyOf(form))
    form.toggleAttribute('data-js-dirty', Boolean(draft))
    for (const field of draft ? fields(form) : []) {
      const value = draft[nameOf(field)]
      if (value !== undefined && field[part(field)] !== value) field[part(field)] = value
    }
  }
}

addEventListener('input', ({ target }) => target.form?.dataset.draft && note(target.form))
addEventListener('reset', ({ target }) => {
  keep(keyOf(target), null)
  target.removeAttribute('data-js-dirty')
  target.removeAttribute('data-js-error')
  target.querySelector(':scope > [role=alert]')?.remove()
})
