// The child's slash commands in DSH. The model never sees them, so their words can follow the browser's language.

/** Returns a function that registers the given commands in place of the earlier ones. */
export function offerCommands(ctx, child, sessions) {
  let offered = []
  let register

  const define = ({ name, description, hint }) => ({
    name,
    description,
    ...(hint && { input: { hint } }),
    handler: ({ agent, rawInput, signal }) =>
      sessions.ask(agent, `commands/${name}`, { input: rawInput.trim() }, signal).then(
        ({ text }) => ({ kind: 'success', text }),
        (error) => ({ kind: 'error', text: error.message }),
      ),
  })

  ctx.inject(['commands'], (scope) => {
    let removers = []
    register = () => {
      for (const remove of removers) remove?.()
      removers = offered.map((command) => child.claim(command.name, () => scope.commands.register(define(command))))
    }
    scope.effect(() => () => (register = undefined))
    register()
  })
  return (commands) => {
    offered = commands
    register?.()
  }
}
