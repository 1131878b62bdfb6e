// The wheel packs the directory picker where only its `-browse` sibling can import it, so the workspace controller
// fails to load. DSH imports its own rows before any plugin runs, hence the controller is started again from here.
import { registerHooks } from 'node:module'

const PICKER = '@deepseek-ai/dsh-host-directory-picker'

function resolve(specifier, context, next) {
  if (specifier !== PICKER) return next(specifier, context)
  const sibling = next(`${PICKER}-browse`, context)
  return next(specifier, { ...context, parentURL: sibling.url })
}

export const inject = ['loader']

export async function apply(ctx) {
  const hooks = registerHooks({ resolve })
  ctx.effect(() => () => hooks.deregister())
  await ctx.loader.create({ name: '@deepseek-ai/dsh-api-workspace-controller' })
}
